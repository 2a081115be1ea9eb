"""How far each partition has come in event time."""

from collections import deque
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from msgspec import Struct

from ...models.values import Post
from .times import DAWN, FUTURE_LIMIT

NEIGHBOURS = 9
MAJORITY = NEIGHBOURS // 2 + 1
SETTLE = timedelta(seconds=1)
"""A producer sends each partition its own batches, so one may get its posts this much later than another."""


class Partition(Struct):
    frontier: datetime | None = None
    """It has moved past this time. None until that is known."""
    recent: list[datetime] = []
    """The times of its last posts, as they arrived."""


class Frontiers:
    def __init__(self, partitions: dict[int, Partition], head: datetime | None) -> None:
        self.partitions = partitions
        self.head = head
        """The clock: the latest time that the stream has credibly reached."""
        self._settled = head
        self._unsettled: deque[tuple[datetime, datetime]] = deque()

    @property
    def watermark(self) -> datetime | None:
        """Every partition has moved past this."""
        known = [each.frontier for each in self.partitions.values() if each.frontier]
        return min(known) if known and len(known) == len(self.partitions) else None

    def assign(self, numbers: Collection[int]) -> None:
        self.partitions = {number: self.partitions.get(number) or Partition() for number in numbers}

    def observe(self, number: int, posts: Sequence[Post], now: datetime, written_by: datetime) -> None:
        """Move a partition to where most of its last posts are, so that no lone one decides."""
        partition = self.partitions[number]
        latest = now + FUTURE_LIMIT
        times = [post.created_at for post in posts[-10 * NEIGHBOURS :] if DAWN <= post.created_at <= latest]
        partition.recent = (partition.recent + times)[-NEIGHBOURS:]
        if len(partition.recent) >= MAJORITY:
            reached = sorted(partition.recent)[-MAJORITY]
            _raise(partition, reached)
            self.reach(reached, written_by)

    def reach(self, time: datetime, written_by: datetime) -> None:
        """Move the head, on the evidence of posts that were in the source by that wall time."""
        if self.head is None or time > self.head:
            self.head = time
            if self._unsettled and self._unsettled[-1][0] >= written_by:
                written_by, _ = self._unsettled.pop()
            self._unsettled.append((written_by, time))

    def drain(self, numbers: Collection[int], drained_at: datetime) -> None:
        """A partition with nothing more has come as far as the others had, shortly before that was found."""
        while self._unsettled and self._unsettled[0][0] + SETTLE <= drained_at:
            _, self._settled = self._unsettled.popleft()
        if self._settled:
            for number in numbers:
                _raise(self.partitions[number], self._settled)

    def last_words(self, after: datetime) -> list[datetime]:
        """The times after this one that no later post of their partition has gone back on, oldest first."""
        ends = (takewhile(after.__lt__, reversed(each.recent)) for each in self.partitions.values())
        return sorted(time for times in ends for time in times)


def _raise(partition: Partition, time: datetime) -> None:
    partition.frontier = max(partition.frontier or time, time)

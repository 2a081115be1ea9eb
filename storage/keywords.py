"""Writes the search index: which topics have shown which terms.

One index over all time would be written all over in every commit, and be slow to expire. So it is cut into periods,
each named after its first snapshot. A topic's term is entered once a period, and a search looks into each period.
"""

from collections import defaultdict
from collections.abc import Mapping

from ..models.values import Topic
from .encoding import keys
from .sql import Sql

PERIOD_SNAPSHOTS = 128


class Keywords:
    """A new one opens a new period, so a restart has nothing to load."""

    def __init__(self, stream: str) -> None:
        self._stream = stream
        self._period = 0
        self._snapshots = 0
        self._entered: defaultdict[int, set[str]] = defaultdict(set)

    def write(self, sql: Sql, snapshot_id: int, topics: Mapping[int, Topic]) -> None:
        if self._snapshots % PERIOD_SNAPSHOTS == 0:
            self._period = snapshot_id
            self._entered.clear()
            sql.insert("keyword_periods", "stream, period", [(self._stream, snapshot_id)])
        self._snapshots += 1
        terms: list[str] = []
        topic_ids: list[int] = []
        for topic_id, topic in topics.items():
            entered = self._entered[topic_id]
            shown = " ".join([each.text for each in topic.lists if len(each.scores)])
            if shown and (new := set(shown.split(" ")) - entered):
                entered |= new
                terms += new
                topic_ids += [topic_id] * len(new)
        entries = sorted(zip(keys(terms), topic_ids, strict=True))
        rows = [(self._period, term, topic_id, snapshot_id) for term, topic_id in entries]
        sql.insert("stored_keywords", "period, term, topic_id, snapshot_id", rows)

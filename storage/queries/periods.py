"""The stories of a period."""

from datetime import datetime

from ..rows import StoryRow, TopicRow
from ..sql import Sql
from . import listings

_SAMPLES = 8

# A topic's posts in the period are its running total at the end, less that at the start.
_VOLUMES = """SELECT t.story_id, t.topic_id, t.first_snapshot_id, t.last_snapshot_id,
    CASE WHEN t.last_snapshot_id <= :last THEN t.final_posts ELSE (
        SELECT total_posts FROM stored_history WHERE snapshot_id = :last AND topic_id = t.topic_id
    ) END - CASE WHEN t.first_snapshot_id >= :first THEN 0 ELSE (
        SELECT total_posts - new_posts FROM stored_history WHERE snapshot_id = :first AND topic_id = t.topic_id
    ) END AS posts
    FROM topics AS t WHERE t.first_snapshot_id <= :last AND ({})"""
_IN_STREAM = "t.stream = :stream AND t.last_snapshot_id >= :first OR t.stream = :stream AND t.last_snapshot_id IS NULL"
_IN_STORIES = "t.story_id IN integers(:ids) AND coalesce(t.last_snapshot_id, :last) >= :first"


def stories(
    sql: Sql, stream: str, since: datetime | None = None, until: datetime | None = None, limit: int = 20
) -> list[StoryRow]:
    """The stories with the most posts in the steps that end after `since` and by `until`, merges folded in."""
    first, last = listings.first_after(sql, stream, since), listings.snapshot(sql, stream, until)
    if not first or not last or first.snapshot_id > last.snapshot_id:
        return []
    period = {"stream": stream, "first": first.snapshot_id, "last": last.snapshot_id}
    query = f"""SELECT story_id, CAST(sum(posts) AS BIGINT) AS total FROM ({_VOLUMES.format(_IN_STREAM)}) AS volumes
        GROUP BY story_id ORDER BY total DESC, story_id LIMIT :limit"""
    totals = {story_id: total for story_id, total in sql.rows(query, limit=limit, **period) if total}
    members: dict[int, list[int]] = {story_id: [] for story_id in totals}
    lives = {}
    query = f"{_VOLUMES.format(_IN_STORIES)} ORDER BY posts DESC, topic_id"
    for story_id, topic_id, born, ended, _ in sql.rows(query, ids=list(totals), **period):
        members[story_id].append(topic_id)
        lives[topic_id] = (max(born, first.snapshot_id), min(ended or last.snapshot_id, last.snapshot_id))
    faces = _near_height(sql, {ids[0]: lives[ids[0]] for ids in members.values()})
    query = """SELECT story_id, max((
            SELECT max(burst) FROM stored_history WHERE topic_id = t.topic_id AND snapshot_id BETWEEN :first AND :last
        )) FROM topics AS t WHERE story_id IN integers(:ids) GROUP BY story_id"""
    peaks = {story_id: peak and peak / 100 for story_id, peak in sql.rows(query, ids=list(totals), **period)}
    everything = last.total_posts - first.total_posts + first.new_posts
    return [
        StoryRow(faces[members[story_id][0]], story_id, total, total / everything, peaks[story_id], members[story_id])
        for story_id, total in totals.items()
    ]


def _near_height(sql: Sql, lives: dict[int, tuple[int, int]]) -> dict[int, TopicRow]:
    """A fading topic's last lists say little, so each is sampled along its life and taken at its largest."""
    wanted = {
        (topic_id, start + (end - start) * sample // _SAMPLES)
        for topic_id, (start, end) in lives.items()
        for sample in range(_SAMPLES + 1)
    }
    query = f"SELECT topic_id, snapshot_id FROM {listings.AS_OF} AS samples ORDER BY posts, snapshot_id"
    largest = dict(sql.rows(query, wanted=wanted))
    return {row.topic_id: row for row in listings.as_of(sql, list(largest.items()))}

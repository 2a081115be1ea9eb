"""Writes examples and sources, the only published rows that hold posts' text, and erases from them.

Each topic has one row, with both as JSON arrays. A live topic's row changes in most commits, so it has no index to
keep up, and an erasure looks through all the live rows. When the topic retires its row moves to `retired_evidence`,
and the hashes of its posts and authors go to `evidence_digests`, where an erasure of any age finds them.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from msgspec import json

from ..models.values import Example, Source, Topic
from .batch import Erasure
from .encoding import clean, digests, dumps, stamps, utc
from .sql import Sql


class _Erased(NamedTuple):
    post_ids: Collection[str]
    authors: Collection[str]
    witnesses: Collection[int]

    @classmethod
    def of(cls, erasure: Erasure) -> "_Erased":
        # This imports numba, which readers of this module must not pay for.
        from ..models.strings import pack

        witnesses = set(pack(erasure.post_ids).hashes.tolist())
        return cls(set(map(clean, erasure.post_ids)), set(map(clean, erasure.authors)), witnesses)

    def takes_example(self, example: Example) -> bool:
        """A retweet's text is its original's."""
        post_ids = (example.post_id, example.original or example.post_id)
        return clean(example.author) in self.authors or any(clean(each) in self.post_ids for each in post_ids)

    def takes_source(self, source: Source) -> bool:
        """A source goes with its witness, which may have been its only post."""
        return source.witness in self.witnesses or (source.kind == "author" and clean(source.value) in self.authors)

    def digests(self) -> set[int]:
        # The databases' integers are signed.
        witnesses = (witness >> 1 for witness in self.witnesses if witness)
        return {*digests("post", self.post_ids), *digests("author", filter(None, self.authors)), *witnesses}


class Evidence(NamedTuple):
    examples: tuple[Example, ...] = ()
    sources: tuple[Source, ...] = ()

    @classmethod
    def decode(cls, examples: str, sources: str) -> "Evidence":
        return cls(
            tuple(Example(post_id, author, utc(at), *rest) for post_id, author, at, *rest in json.decode(examples)),
            tuple(Source(*source) for source in json.decode(sources)),
        )

    def encode(self) -> tuple[str, str]:
        times = stamps([each.created_at for each in self.examples])
        return (
            dumps([(e.post_id, e.author, at, e.text, e.original) for e, at in zip(self.examples, times, strict=True)]),
            dumps([(each.kind, each.value, each.posts, each.witness) for each in self.sources]),
        )

    def digests(self) -> set[int]:
        """Those of every erasure that would change it."""
        authors = [each.author for each in self.examples] + [s.value for s in self.sources if s.kind == "author"]
        post_ids = [post_id for each in self.examples for post_id in (each.post_id, each.original) if post_id]
        return _Erased(post_ids, authors, [s.witness for s in self.sources]).digests()

    def oldest(self) -> str | None:
        return min(stamps([each.created_at.replace(microsecond=0) for each in self.examples]), default=None)

    def since(self, time: datetime) -> "Evidence":
        return self._replace(examples=tuple(each for each in self.examples if each.created_at >= time))

    def without(self, erased: _Erased) -> "Evidence":
        return Evidence(
            tuple(each for each in self.examples if not erased.takes_example(each)),
            tuple(each for each in self.sources if not erased.takes_source(each)),
        )


class LiveEvidence:
    """A stream's live rows. Changes reach the database at `flush`, so a batch of steps writes each row once."""

    def __init__(self, sql: Sql, stream_id: int, topic_ids: Iterable[int]) -> None:
        self._stream_id = stream_id
        query = "SELECT topic_id, examples, sources FROM live_evidence WHERE topic_id IN integers(:ids)"
        self._topics = {topic_id: Evidence.decode(*row) for topic_id, *row in sql.rows(query, ids=list(topic_ids))}
        self._written = dict(self._topics)

    def update(self, topics: Mapping[int, Topic], since: datetime | None) -> None:
        """Examples from before `since` are left out."""
        for topic_id, topic in topics.items():
            evidence = Evidence(topic.examples, topic.sources or self._topics.get(topic_id, Evidence()).sources)
            self._topics[topic_id] = evidence.since(since) if since else evidence

    def retire(self, sql: Sql, topic_ids: list[int]) -> None:
        retired = {topic_id: self._topics.pop(topic_id) for topic_id in topic_ids}
        rows = [(topic_id, self._stream_id, each.oldest(), *each.encode()) for topic_id, each in retired.items()]
        sql.insert("retired_evidence", "topic_id, stream_id, oldest_at, examples, sources", rows)
        sql.insert("evidence_digests", "digest, topic_id", _digest_rows(retired))

    def erase(self, sql: Sql, erasure: Erasure) -> None:
        """From live and retired topics alike."""
        erased = _Erased.of(erasure)
        self._topics = {topic_id: each.without(erased) for topic_id, each in self._topics.items()}
        self.flush(sql)
        if sql.database.padding:
            _rewrite_live_rows(sql)
        hits = "stream_id = :stream_id AND topic_id IN "
        hits += "(SELECT topic_id FROM evidence_digests WHERE digest IN integers(:digests))"
        for topic_id, old in _retired(sql, hits, stream_id=self._stream_id, digests=erased.digests()).items():
            _overwrite(sql, topic_id, old, old.without(erased))

    def flush(self, sql: Sql) -> None:
        if gone := sorted(self._written.keys() - self._topics.keys()):
            sql.run("DELETE FROM live_evidence WHERE topic_id IN integers(:ids)", ids=gone)
        rows = [(id_, *each.encode()) for id_, each in self._topics.items() if each != self._written.get(id_)]
        replace = "(topic_id) DO UPDATE SET examples = excluded.examples, sources = excluded.sources"
        sql.insert("live_evidence", "topic_id, examples, sources", rows, replace)
        self._written = dict(self._topics)


def expire_examples(sql: Sql, stream_id: int, before: datetime, limit: int) -> bool:
    """Drop old examples from up to `limit` retired topics. True if there may be more."""
    condition = "stream_id = :stream_id AND oldest_at < :before ORDER BY oldest_at LIMIT :limit"
    found = _retired(sql, condition, stream_id=stream_id, before=before, limit=limit)
    for topic_id, old in found.items():
        _overwrite(sql, topic_id, old, old.since(before))
    return len(found) == limit


def delete(sql: Sql, topic_ids: list[int]) -> None:
    _delete_digests(sql, _digest_rows(_retired(sql, "topic_id IN integers(:ids)", ids=topic_ids)))
    for table in ("live_evidence", "retired_evidence"):
        sql.run(f"DELETE FROM {table} WHERE topic_id IN integers(:ids)", ids=topic_ids)


def _retired(sql: Sql, condition: str, **values: object) -> dict[int, Evidence]:
    rows = sql.rows(f"SELECT topic_id, examples, sources FROM retired_evidence WHERE {condition}", **values)
    return {topic_id: Evidence.decode(*row) for topic_id, *row in rows}


def _digest_rows(topics: Mapping[int, Evidence]) -> list[tuple[int, int]]:
    return sorted((digest, topic_id) for topic_id, evidence in topics.items() for digest in evidence.digests())


def _delete_digests(sql: Sql, rows: list[tuple[int, int]]) -> None:
    pairs = "SELECT a, b FROM tuples(:rows) AS pairs"
    sql.run(f"DELETE FROM evidence_digests WHERE (digest, topic_id) IN ({pairs})", rows=rows)


def _overwrite(sql: Sql, topic_id: int, old: Evidence, new: Evidence) -> None:
    """Spaces keep the row's size, so that SQLite overwrites it where it is and moves no other."""
    stored = sql.row("SELECT examples, sources FROM retired_evidence WHERE topic_id = :id", id=topic_id)
    examples, sources = (
        after + " " * (len(before.encode()) - len(after.encode()))
        for before, after in zip(stored, new.encode(), strict=True)
    )
    sql.run(
        """UPDATE retired_evidence SET oldest_at = :oldest, examples = :examples, sources = :sources
        WHERE topic_id = :id""",
        oldest=new.oldest(),
        examples=examples,
        sources=sources,
        id=topic_id,
    )
    _delete_digests(sql, [(digest, topic_id) for digest in old.digests() - new.digests()])


def _rewrite_live_rows(sql: Sql) -> None:
    """Rows that change size leave copies of themselves in SQLite's pages. Emptying the table zeroes every page."""
    rows = [tuple(row) for row in sql.rows("SELECT topic_id, examples, sources FROM live_evidence")]
    sql.run("DELETE FROM live_evidence")
    sql.insert("live_evidence", "topic_id, examples, sources", rows)

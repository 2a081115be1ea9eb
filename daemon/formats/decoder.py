"""Decodes batches of records."""

import html
from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from ...models.values import Post
from .values import EPOCH, Batch, Deletion, Fallback, Options, Skip


class Plain(msgspec.Struct):
    text: str
    id: str = ""
    created_at: datetime | None = None
    author: str = ""
    label: str = ""


class Decoder:
    """Decodes the records of one stream."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()

    def decode(self, records: Sequence[bytes | None], fallback: Fallback) -> Batch:
        """Never raises, whatever the records hold: what can't be read is counted in the batch."""
        batch = Batch()
        for index, record in enumerate(records):
            place, time = fallback(index)
            try:
                plain = msgspec.json.decode(record or b"", type=Plain)
            except ValueError:
                batch.skipped[Skip("invalid", "not JSON")] += 1
                continue
            time = (plain.created_at or time or EPOCH).astimezone(UTC)
            batch.posts.append(Post(plain.id or place, time, plain.author, html.unescape(plain.text)))
            if "label" in self.options.fields:
                batch.labels.append(plain.label)
        return batch


def encode(item: Post | Deletion) -> bytes:
    """A plain record that decodes to `item` again."""
    return msgspec.json.encode(item)

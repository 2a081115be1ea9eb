"""Reads anyone's own JSON records, by the names of their fields."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...models.values import Post
from .columns import read_columns
from .format import Item
from .names import NESTED, Layout, fold
from .values import Options


class Row(Struct, gc=False):
    """A record that waits to be read together with the others of its layout."""

    layout: Layout
    values: list[Any]
    links: object = None


def nested_keys(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if fold(key) in NESTED]


def flatten(record: dict[str, Any], keys: Iterable[str]) -> None:
    """Replace the objects under these keys with their fields: `user` with `user.id` and so on."""
    for key in keys:
        if isinstance(inner := record[key], dict):
            del record[key]
            if isinstance(extended := inner.get("extended_tweet"), dict):
                inner["extended_tweet.full_text"] = extended.get("full_text")
            record.update({f"{key}.{name}": value for name, value in inner.items()})


def follow(record: dict[str, Any], path: str) -> object:
    """The value at a dotted path, whose numbers index lists. Raises LookupError if there is none."""
    value: Any = record
    for key in path.split("."):
        if not isinstance(value, dict | list) or (isinstance(value, list) and not key.isdecimal()):
            raise LookupError(path)
        value = value[int(key) if isinstance(value, list) else key]
    return value


def read_rows(results: list[Any], options: Options) -> None:
    """Replace each `Row` among the results with what it holds."""
    groups = defaultdict(list)
    for index, result in enumerate(results):
        if type(result) is Row:
            groups[id(result.layout)].append(index)
    for indices in groups.values():
        rows: list[Row] = [results[index] for index in indices]
        layout = rows[0].layout
        columns = {position: _scalars([row.values[position] for row in rows]) for position in layout.used}
        for index, row, item in zip(indices, rows, read_columns(layout, columns, len(rows), options), strict=True):
            results[index] = _with_links(item, row.links) if row.links else item


def _scalars(values: list[Any]) -> list[Any]:
    return list(map(_scalar, values)) if dict in set(map(type, values)) else values


def _scalar(value: Any) -> Any:
    """MongoDB exports a value as `{"$date": ...}` or `{"$numberLong": ...}`."""
    while isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        [value] = value.values()
    return value


def _with_links(item: Item, links: object) -> Item:
    if isinstance(item, Post) and isinstance(links, list):
        return replace(item, links=tuple(link for link in links if isinstance(link, str)))
    return item

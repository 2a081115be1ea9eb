"""One way to run SQL on both databases."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from msgspec import convert
from sqlalchemy import Connection, CursorResult, Engine, TextClause, exc, text

from .encoding import clean, dumps, stamp, utc
from .errors import StoreError

T = TypeVar("T")


class Database(ABC):
    """A pool of connections, and all that differs between SQLite and PostgreSQL. Safe to share between threads."""

    engine: Engine
    name: str
    """For messages: holds no password."""
    path: Path | None = None
    padding: ClassVar[bytes] = b""
    """Goes in front of a value that must leave no trace once it is overwritten."""
    lists: ClassVar[dict[str, str]]
    """Subqueries over a JSON array `{}`, by the name under which statements use them. See `Sql`."""
    among: ClassVar[str] = "IN {}"
    """How best to look up each value of such a subquery."""

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator["Sql"]:
        """A write commits if the block ends without an error. A read sees a single moment."""
        with self.translating(), self.engine.connect() as connection:
            self.begin(connection, write=write)
            yield Sql(self, connection)
            connection.commit()

    @contextmanager
    def translating(self) -> Iterator[None]:
        """Raise the driver's errors as ours. The original is dropped, since it holds the statement's values."""
        try:
            yield
        except exc.StatementError as error:
            raise self.explain(error.orig or error) from None
        except exc.TimeoutError as error:
            raise self.explain(error) from None

    @abstractmethod
    def begin(self, connection: Connection, *, write: bool) -> None: ...

    @abstractmethod
    def explain(self, error: BaseException) -> StoreError: ...

    @abstractmethod
    def insert(self, sql: "Sql", table: str, columns: str, rows: Iterable[Sequence[Any]], conflict: str) -> None: ...

    @abstractmethod
    def has_table(self, sql: "Sql", table: str) -> bool: ...

    @abstractmethod
    def lock_schema(self, sql: "Sql") -> None:
        """Keep other processes from migrating until this transaction ends."""

    @abstractmethod
    def size(self) -> int:
        """In bytes."""

    @abstractmethod
    def scrub(self) -> bool:
        """Clear old versions of rows out of the log, where a client can. False if that has to wait."""

    def close(self) -> None:
        self.engine.dispose()


class Sql:
    """A transaction. Statements take `:named` parameters.

    A list of any length is one parameter: `integers(:ids)`, `texts(:names)` and `times(:ends)` are subqueries
    with a column `value`, and `tuples(:rows)` is one with the integer columns `a`, `b` and `c`.
    """

    def __init__(self, database: Database, connection: Connection) -> None:
        self.database = database
        self.connection = connection

    def run(self, statement: str, /, **values: Any) -> CursorResult[Any]:
        parameters = {name: _parameter(value) for name, value in values.items()}
        return self.connection.execute(_prepared(type(self.database), statement), parameters)

    def many(self, statement: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Run a statement for each row. Text must be `clean`."""
        if rows:
            self.connection.execute(_prepared(type(self.database), statement), rows)

    def rows(self, statement: str, /, **values: Any) -> Sequence[Any]:
        return self.run(statement, **values).all()

    def row(self, statement: str, /, **values: Any) -> Any:
        """The first row, or None."""
        return self.run(statement, **values).first()

    def value(self, statement: str, /, **values: Any) -> Any:
        """The first column of the first row, or None."""
        return self.run(statement, **values).scalar()

    def column(self, statement: str, /, **values: Any) -> list[Any]:
        return list(self.run(statement, **values).scalars())

    def records(self, statement: str, /, **values: Any) -> list[dict[str, Any]]:
        """Rows by column name, with times in UTC."""
        result = self.run(statement, **values)
        names = list(result.keys())
        records = [dict(zip(names, row, strict=True)) for row in result]
        for name in filter(is_time, names):
            for record in records:
                record[name] = record[name] and utc(record[name])
        return records

    def structs(self, kind: type[T], statement: str, /, **values: Any) -> list[T]:
        return [convert(record, kind, strict=False) for record in self.records(statement, **values)]

    def insert(self, table: str, columns: str, rows: Iterable[Sequence[Any]], conflict: str = "") -> None:
        """Insert in bulk. Text must be `clean`, times must be stamps, and `conflict` follows ON CONFLICT."""
        self.database.insert(self, table, columns, rows, conflict and f"ON CONFLICT {conflict}")


def is_time(column: str) -> bool:
    """SQLite has no type for times, so the names of the store's columns tell."""
    return column.endswith(("_at", "_start", "window_end"))


def _parameter(value: Any) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, datetime):
        return stamp(value)
    return dumps(value) if isinstance(value, list | tuple | set) else value


@cache
def _prepared(database: type[Database], statement: str) -> TextClause:
    def expand(use: re.Match[str]) -> str:
        subquery = database.lists[use["name"]].format(use["parameter"])
        return database.among.format(subquery) if use["among"] else subquery

    uses = rf"\b(?P<among>IN )?(?P<name>{'|'.join(database.lists)})\((?P<parameter>:\w+)\)"
    return text(re.sub(uses, expand, statement))

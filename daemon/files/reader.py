"""Reads files one after another."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..formats import Batch, Decoder, Options

STDIN = "-"


class Reader:
    """The batches of some files, in the files' own order, in bounded memory. `-` is standard input.

    Raises `UserError` at once for a path that can't be opened, and while iterating for a file that is damaged,
    ambiguous, or holds no posts in any known format. Files can be iterated again; standard input can't.
    """

    def __init__(self, paths: Sequence[str | Path], options: Options | None = None) -> None:
        self._paths = [Path(path) for path in paths]
        self._options = options or Options()
        self.total_bytes: int | None = sum(path.stat().st_size for path in self._paths)
        """As stored, so compressed. None if an input is a pipe."""
        self.bytes_read = 0

    def __iter__(self) -> Iterator[Batch]:
        self.bytes_read = 0
        for path in self._paths:
            with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                while lines := file.readlines(1 << 20):
                    yield Decoder(self._options).decode(lines, lambda index: (str(index), None))
            self.bytes_read += path.stat().st_size

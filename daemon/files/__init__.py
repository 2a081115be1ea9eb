"""Reads posts from files and standard input, as a stream of batches."""

from .reader import Reader
from .streams import STDIN

__all__ = ["STDIN", "Reader"]

"""Reads posts from files and standard input, as a stream of batches."""

from .reader import STDIN, Reader

__all__ = ["STDIN", "Reader"]

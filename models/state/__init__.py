"""The model's state as versioned parts that a store can keep."""

from .archive import Archive

__all__ = ["Archive"]

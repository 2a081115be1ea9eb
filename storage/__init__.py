"""SQL only: schema, migrations, writing snapshots and state, the lease, read queries."""

from importlib import import_module
from typing import TYPE_CHECKING

from .batch import Batch, Erasure, Stored
from .errors import LeaseLost, NotFound, StoreError, StoreMissing, StoreUnavailable

if TYPE_CHECKING:
    from .reader import Reader
    from .store import Store
    from .writer import Writer

__all__ = [
    "Batch",
    "Erasure",
    "LeaseLost",
    "NotFound",
    "Reader",
    "Store",
    "StoreError",
    "StoreMissing",
    "StoreUnavailable",
    "Stored",
    "Writer",
]

# These import SQLAlchemy, which `--help` must not pay for.
_LAZY = {"Reader": ".reader", "Store": ".store", "Writer": ".writer"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)

"""Turns raw records, in any of the formats that posts come in, into posts and deletions."""

from .decoder import Decoder
from .plain import encode
from .values import EPOCH, ROLES, Batch, DateOrder, Deletion, Fallback, Options, Role, Skip

__all__ = [
    "EPOCH",
    "ROLES",
    "Batch",
    "DateOrder",
    "Decoder",
    "Deletion",
    "Fallback",
    "Options",
    "Role",
    "Skip",
    "encode",
]

"""The file that tells a restarted feed where to resume."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from ..errors import UserError


class _Saved(msgspec.Struct):
    version: Literal[1]
    time_us: int | None


def load_cursor(path: Path) -> int | None:
    """None if there is no file yet. Raises UserError."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Saved).time_us
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"Cannot read the cursor file {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise UserError(f"{path} is not a cursor file: name another with --cursor-file, or remove it") from None


def save_cursor(path: Path, cursor: int | None) -> None:
    """A crash leaves the old cursor or the new one. Raises UserError."""
    draft = path.with_name(f"{path.name}.new")
    try:
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(_Saved(1, cursor)) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write the cursor file {path}: {error.strerror}; see --cursor-file") from None

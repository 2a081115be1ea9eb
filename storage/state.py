"""The model's state and the daemon's checkpoint: opaque bytes by name."""

from ..models.values import StateChanges
from .sql import Sql

_CHECKPOINT = ""
"""The checkpoint can hold posts, so it is kept as the state is, under a name that no part has."""


def write(sql: Sql, stream_id: int, changes: StateChanges, checkpoint: bytes | None) -> None:
    if checkpoint is not None:
        changes = {**changes, _CHECKPOINT: checkpoint}
    if not changes:
        return
    statement = "DELETE FROM model_state WHERE stream_id = :stream_id AND name IN texts(:names)"
    sql.run(statement, stream_id=stream_id, names=list(changes))
    same = {"stream_id": stream_id, "padding": sql.database.padding}
    rows = [same | {"name": name, "value": value} for name, value in changes.items() if value is not None]
    sql.many("INSERT INTO model_state VALUES (:stream_id, :name, :padding, :value)", rows)


def read(sql: Sql, stream_id: int) -> tuple[dict[str, bytes], bytes | None]:
    """The state and the checkpoint."""
    query = "SELECT name, value FROM model_state WHERE stream_id = :stream_id ORDER BY name"
    parts: dict[str, bytes] = dict(sql.rows(query, stream_id=stream_id))
    checkpoint = parts.pop(_CHECKPOINT, None)
    return parts, checkpoint

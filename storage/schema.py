"""The schema's version, and bringing a database up to it. The schema itself is in `migrations/versions`."""

from pathlib import Path

from .errors import StoreError, StoreMissing
from .sql import Database, Sql

REVISION = "0001"
"""The newest migration. Revisions are numbered, so that an older release can tell a newer store."""
VERSION_TABLE = "topicd_schema"
TABLES = (
    "erasure_requests",
    "evidence_digests",
    "leases",
    "live_evidence",
    "model_state",
    "retired_evidence",
    "snapshots",
    "stored_history",
    "stored_keywords",
    "stored_lists",
    "stored_posts",
    "stored_streams",
    "stored_terms",
    "term_periods",
    "tombstones",
    "topic_events",
    "topics",
    "watch_history",
)


def require_current(sql: Sql) -> None:
    """For readers, which must not migrate."""
    revision = _revision(sql)
    if revision is None:
        raise StoreMissing(f"there is no store at {sql.database.name}: the database has no topicd tables")
    if revision != REVISION:
        raise StoreError(f"{sql.database.name} is from an older topicd: `topicd run` upgrades it")


def upgrade(database: Database) -> None:
    """Create or migrate the schema in one transaction. Several processes may try at once."""
    with database.transaction() as sql:
        if _revision(sql) == REVISION:
            return
    # Slow to import, and rarely needed.
    from alembic import command, config

    settings = config.Config()
    settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with database.transaction(write=True) as sql:
        database.lock_schema(sql)
        if _revision(sql) != REVISION:
            settings.attributes.update(connection=sql.connection, version_table=VERSION_TABLE)
            command.upgrade(settings, REVISION)


def _revision(sql: Sql) -> str | None:
    if not sql.database.has_table(sql, VERSION_TABLE):
        return None
    revision: str | None = sql.value(f"SELECT version_num FROM {VERSION_TABLE}")
    if revision and revision > REVISION:
        raise StoreError(
            f"{sql.database.name} was written by a newer topicd (schema {revision}, and this one knows {REVISION}): "
            "upgrade topicd"
        )
    return revision

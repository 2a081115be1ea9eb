"""Alembic's scripts, which `schema.upgrade` runs."""

"""The recipes and relations in docs/sql.md."""

import re
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "sql.md").read_text()


def sections(heading):
    part = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return dict(section.split("\n", 1) for section in part.split("\n### ")[1:])


def recipes(url):
    """By title, the statement for the database at `url`."""
    other = "-- PostgreSQL" if url.startswith("sqlite") else "-- SQLite"
    return {
        title: statement
        for title, text in sections("Recipes").items()
        for statement in re.findall(r"```sql\n(.*?)```", text, re.DOTALL)
        if not statement.startswith(other)
    }

"""Small simulated streams for the daemon's tests, and a way to look into a store."""

import json
import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

from topicd.storage import Reader

START = datetime(2013, 4, 15, tzinfo=UTC)
THEMES = [
    "harbour ferry strike dockers union cargo port #ferries",
    "orchard frost blossom apple harvest growers cider #apples",
    "comet telescope orbit astronomers tail night sky #comet",
]


def record(number, seconds, text=None, **fields):
    chance = random.Random(number)
    text = text or " ".join(chance.sample(chance.choice(THEMES).split(), 5))
    created_at = (START + timedelta(seconds=seconds)).isoformat()
    return {"id": str(number), "created_at": created_at, "author": f"u{number % 97}", "text": text} | fields


def records(count, apart=1.0, first=0):
    return [record(number, number * apart) for number in range(first, first + count)]


def write(path, lines):
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return path


def rows(db, sql):
    with closing(Reader(db)) as reader:
        return list(zip(*reader.query(sql).values(), strict=True))


def outcomes(db):
    """Of the store's one stream, without the zeros."""
    with closing(Reader(db)) as reader:
        return {name: count for row in reader.streams() for name, count in row.outcomes.items() if count}

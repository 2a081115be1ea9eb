"""The benchmarks' posts, streams made from them, and `topicd replay` as a user runs it."""

import argparse
import gzip
import html
import json
import random
import resource
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from topicd.models import Post

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"

Row = dict[str, Any]


def read(name: str, start: int = 0, stop: int | None = None) -> list[Row]:
    (path,) = DATA.glob(f"*/{name}.jsonl.gz")
    with gzip.open(path) as lines:
        return [json.loads(line) for line in islice(lines, start, stop)]


def write(rows: Iterable[Row], path: Path) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def posts(rows: Iterable[Row]) -> list[Post]:
    return [Post(r["id"], datetime.fromisoformat(r["created_at"]), r["author"], html.unescape(r["text"])) for r in rows]


def paced(rows: Iterable[Row], per_minute: float) -> list[Row]:
    """The same posts in the same order, evenly spread in time."""
    start, gap = datetime(2024, 1, 1, tzinfo=UTC), timedelta(minutes=1 / per_minute)
    return [{**row, "created_at": (start + i * gap).isoformat()} for i, row in enumerate(rows)]


def own_authors(rows: list[Row]) -> list[Row]:
    return [{**row, "author": f"p{row['id']}"} for row in rows]


def shuffled(rows: list[Row]) -> list[Row]:
    return paced(random.Random(1).sample(rows, len(rows)), 1000)


def transplanted(events: list[Row], chatter: list[Row]) -> list[Row]:
    """The crises of `events` in other chatter and another order, again one post in forty, at 1,000 a minute."""
    crises: dict[str, list[Row]] = defaultdict(list)
    for row in events:
        if "label" in row:
            crises[row["label"]].append(row)
    draw, first = random.Random(11), len(chatter) // 8
    places = [(float(i), {**row, "id": f"c{i}"}) for i, row in enumerate(chatter)]
    gap = (len(chatter) - first - 12_000) / len(crises)
    for n, crisis in enumerate(draw.sample(list(crises.values()), len(crises))):
        start = first + n * gap + draw.random() * 1000
        places += [(start + 40 * i, row) for i, row in enumerate(crisis)]
    return paced((row for _, row in sorted(places, key=lambda place: place[0])), 1000)


def replay(file: Path, db: Path, *options: object) -> float:
    """Replay into a new SQLite store, and return the CPU seconds that the whole command took."""
    for old in db.parent.glob(f"{db.name}*"):
        old.unlink()
    command = [sys.executable, "-m", "topicd.daemon.cli", "replay", file, "--db", f"sqlite:///{db}", *options]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def parse(doc: str | None, parts: list[str], repeats: str) -> tuple[list[str], int]:
    """The parts to run, all by default, and the option that says how many times."""
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument(repeats, dest="repeats", metavar="N", type=int, default=3)
    options = parser.parse_args()
    return options.parts, options.repeats


def spread(values: Iterable[float], digits: int = 2) -> str:
    """The mean, then the lowest and the highest."""
    values = list(values)
    mean = f"{sum(values) / len(values):,.{digits}f}"
    return mean if len(values) == 1 else f"{mean} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"

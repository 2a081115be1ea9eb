"""Tracking, clustering, coherence and bursts of `topicd replay` with default settings, beside the peers.

    python -m benchmarks.quality [--seeds N] [tracking] [clusters] [coherence] [bursts] [peers]

Each figure is the mean over seeds, with the lowest and highest. Peers run once, and are left out if not installed.
"""

import argparse
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path

from benchmarks import peers
from benchmarks.streams import SHARED, Row, own_authors, read, replay, shuffled, spread, transplanted, write

MINUTES = "--window", "30m", "--step", "1m"
# The stretch fits in the window, so that the last snapshot has learnt from all that tomotopy is given.
STRETCHES = {"events": ("30m", "1m"), "politicians": ("728d", "7d"), "stocks": ("728d", "1d")}


def score(measure: str, stream: Path, result: Path, *options: str) -> dict[str, float]:
    return json.loads(
        subprocess.check_output([sys.executable, SHARED / "tools/score", measure, stream, result, *options])
    )


def report(name: str, runs: list[dict[str, float]]) -> None:
    print(name)
    for key, first in runs[0].items():
        print(f"  {key:28}{spread((run[key] for run in runs), 3 if isinstance(first, float) else 0)}", flush=True)


class Quality:
    def __init__(self, folder: Path, seeds: int) -> None:
        self.folder, self.db, self.seeds, self.events = folder, folder / "quality.db", range(seeds), read("events")

    def replays(self, rows: list[Row], *options: object):
        """Yields the stream's file after each seed's replay."""
        file = write(rows, self.folder / "stream.jsonl")
        for seed in self.seeds:
            replay(file, self.db, "--store-posts", "--threads", 1, "--seed", seed, *options)
            yield file

    def query(self, sql: str) -> list[tuple]:
        with closing(sqlite3.connect(self.db)) as db:
            return db.execute(sql).fetchall()

    def tracking(self) -> None:
        streams = {
            "events": self.events,
            "events, each post its own author": own_authors(self.events),
            "the crises in load": transplanted(self.events, read("load", 700_000, 820_000)),
            "the crises in stocks": transplanted(self.events, read("stocks")),
        }
        for name, rows in streams.items():
            files = self.replays(rows, *MINUTES)
            report(name, [score("tracking", file, self.db) | self.crisis_bursts(rows) for file in files])

    def crisis_bursts(self, rows: list[Row]) -> dict[str, float]:
        """A crisis's topic is the id with most of its posts."""
        topics = dict(self.query("SELECT post_id, topic_id FROM post_topics WHERE topic_id IS NOT NULL"))
        bursts = self.query("SELECT topic_id, occurred_at FROM topic_events WHERE kind = 'burst' ORDER BY event_id")
        delays = []
        for label in {row["label"] for row in rows if "label" in row}:
            posts = [row for row in rows if row.get("label") == label]
            topic = Counter(topics[row["id"]] for row in posts if row["id"] in topics).most_common(1)[0][0]
            start = datetime.fromisoformat(posts[0]["created_at"]).replace(tzinfo=None)
            times = [datetime.fromisoformat(at) for each, at in bursts if each == topic]
            delays += [(at - start) / timedelta(minutes=1) for at in times if at > start][:1]
        return {"crises_with_a_burst": len(delays), "median_minutes_to_burst": statistics.median(delays)}

    def bursts(self) -> None:
        late = "SELECT count(*) FROM topic_events WHERE kind = 'burst' AND occurred_at > '2024-01-01 00:30:30'"
        hours = (len(self.events) / 1000 - 30) / 60
        runs = [
            {"bursts_an_hour": self.query(late)[0][0] / hours} for _ in self.replays(shuffled(self.events), *MINUTES)
        ]
        report("events shuffled in time, after the first window", runs)

    def clusters(self) -> None:
        for name in ("tweets", "tweets-t"):
            files = self.replays(read(name), "--window", "16m", "--step", "1m", "--max-topics", 512)
            report(name, [score("clusters", file, self.db) for file in files])

    def coherence(self) -> None:
        for name, (window, step) in STRETCHES.items():
            rows, runs = read(name, 30_000, 60_000), {"cohesive": [], "norm": [], "tomotopy": []}
            unseen, lists = write(rows[1::2], self.folder / "unseen.jsonl"), self.folder / "lists.txt"
            documents = [each for each in map(peers.words, rows[::2]) if each]
            for seed, _ in enumerate(self.replays(rows[::2], "--window", window, "--step", step, "--max-topics", 64)):
                for ranking in ("cohesive", "norm"):
                    runs[ranking].append(score("coherence", unseen, self.db, "--ranking", ranking))
                if find_spec("tomotopy"):
                    model = peers.lda(documents, int(runs["norm"][-1]["topics"]), seed, sweeps=500)
                    lists.write_text(
                        "\n".join(" ".join(w for w, _ in model.get_topic_words(k)) for k in range(model.k))
                    )
                    runs["tomotopy"].append(score("coherence", unseen, lists))
            for kind, found in runs.items():
                if found:
                    report(f"{name}, {kind}", found)

    def peers(self) -> None:
        stream, result = write(self.events, self.folder / "stream.jsonl"), self.folder / "peer.txt"
        for name, make in peers.PEERS.items():
            if find_spec(name):
                peer = make(self.events, 0)
                topics = [topic for posts in peers.minutes(self.events) for topic in peer(posts)]
                pairs = zip(self.events, topics, strict=True)
                result.write_text("".join(f"{row['id']},{topic}\n" for row, topic in pairs if topic is not None))
                report(f"events, {name}", [score("tracking", stream, result)])


def main() -> None:
    parts = ["tracking", "clusters", "coherence", "bursts", "peers"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        quality = Quality(Path(folder), options.seeds)
        for part in options.parts:
            getattr(quality, part)()


if __name__ == "__main__":
    main()

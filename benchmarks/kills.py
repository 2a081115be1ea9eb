"""`kill -9` at random moments in a backlog, with real Kafka, on PostgreSQL and on SQLite. Fails if a count is off."""

import argparse
import tempfile
from pathlib import Path

from tests.failures.kills import kill_repeatedly
from tests.servers import Kafka, Postgres, Topicd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stores", nargs="+", choices=["postgres", "sqlite"], default=["postgres", "sqlite"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, Kafka() as kafka, Postgres() as postgres:
        urls = {"postgres": postgres.create_database(), "sqlite": f"sqlite:///{directory}/topicd.db"}
        for store in options.stores:
            with Topicd(Path(directory)) as topicd:
                figures = kill_repeatedly(kafka, topicd, urls[store], options.kills, options.seed)
            print(f"{store}: every post is stored once, and every snapshot has the undisturbed run's count")
            print("\n".join(f"  {name}: {value}" for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()

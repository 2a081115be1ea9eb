"""Runs the experiments named, or all, on one thread, and prints their tables as Markdown."""

import argparse
from pathlib import Path
from time import process_time

from . import agreement, models, next_steps, rankings
from .common import DATA

EXPERIMENTS = {
    "agreement": agreement.with_tomotopy,
    "models": models.four_models,
    "noise": rankings.noise_words,
    "stopwords": rankings.stop_words,
    "intrusion": rankings.word_intrusion,
    "hashtags": next_steps.hashtags,
    "labels": next_steps.labels,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(EXPERIMENTS)}")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds streams/ and labelled/")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(EXPERIMENTS):
        parser.error(f"no experiment is named {min(unknown)}")
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder: give the collections' place with --data")
    for name in arguments.names or EXPERIMENTS:
        began = process_time()
        EXPERIMENTS[name](arguments.data, range(arguments.seeds))
        print(f"({name} took {process_time() - began:.0f} CPU-seconds)\n", flush=True)


if __name__ == "__main__":
    main()

"""What a post in the window costs in memory, and how long a restart takes, for a daemon on real Kafka."""

import argparse
import gzip
import tempfile
import time
from pathlib import Path

from tests.servers import Daemon, Kafka, Topicd

WINDOWS = ("15m", "150m")


def read_backlog(daemon: Daemon, records: int) -> tuple[float, float]:
    """The posts in the window, and the highest resident memory on the way."""
    peak = 0

    def done() -> bool:
        nonlocal peak
        peak = max(peak, daemon.process.memory_info().rss)
        return daemon.metric("records_total") + daemon.metric("pending_posts") == records

    daemon.wait_until(done, "the backlog", timeout=3600)
    return daemon.metric("window_posts"), peak


def restart(daemon: Daemon) -> str:
    daemon.kill()
    started = time.monotonic()
    daemon.start(wait=False).wait_until(lambda: daemon.ready() and daemon.metric("window_bytes"), "the restart")
    return f"ready in {time.monotonic() - started:.1f} s ({daemon.cpu_seconds():.1f} s of processor time)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="gzipped plain records in time order, over 150 minutes or more")
    lines = gzip.decompress(parser.parse_args().file.read_bytes()).splitlines()
    posts, resident, peak = {}, {}, {}
    with tempfile.TemporaryDirectory() as directory, Kafka() as kafka, Topicd(Path(directory)) as topicd:
        topic = kafka.create_topic(partitions=3)
        kafka.produce(topic, lines)
        for window in WINDOWS:
            source = ["--brokers", kafka.address, "--topic", topic, "--from", "earliest"]
            daemon = topicd.start("run", *source, "--window", window, "--step", "1m", "--stream", window)
            posts[window], peak[window] = read_backlog(daemon, len(lines))
            resident[window] = daemon.process.memory_info().rss
            sizes = f"{resident[window] / 1e6:.0f} MB resident, {peak[window] / 1e6:.0f} MB at most"
            print(f"--window {window}: {posts[window]:,.0f} posts, {sizes}; after kill -9, {restart(daemon)}")
            daemon.stop()
    small, large = WINDOWS
    for name, size in {"at the end": resident, "at the peak": peak}.items():
        print(f"{(size[large] - size[small]) / (posts[large] - posts[small]):.0f} bytes for each further post, {name}")


if __name__ == "__main__":
    main()

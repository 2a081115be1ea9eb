import asyncio
import threading
import time

import pytest

from topicd.daemon.web.workers import MAX_WAITING, Busy, Workers


def spin(seconds=0.02):
    while time.thread_time() < seconds:
        pass


def pauses(workers, jobs, monkeypatch):
    """How long each job is told to wait, by a clock that moves only in those waits."""
    waits = []

    async def sleep(seconds):
        waits.append(max(seconds, 0))

    async def work():
        for _ in range(jobs):
            await workers.do(spin)

    monkeypatch.setattr("topicd.daemon.web.workers.sleep", sleep)
    monkeypatch.setattr("topicd.daemon.web.workers.monotonic", lambda: 1000 + sum(waits))
    asyncio.run(work())
    return waits


def test_jobs_within_the_burst_do_not_wait(monkeypatch):
    assert pauses(Workers(1, cores=0.1, burst=2), 3, monkeypatch) == [0, 0, 0]


def test_past_the_burst_each_job_waits_until_the_last_has_had_only_its_share(monkeypatch):
    first, *later = pauses(Workers(1, cores=0.1, burst=0), 3, monkeypatch)

    assert first == 0
    assert min(later) >= 0.199


def test_a_job_past_the_queue_is_refused_and_the_rest_finish():
    released = threading.Event()

    async def crowd():
        workers = Workers(2, cores=1)
        queued = [asyncio.create_task(workers.do(released.wait)) for _ in range(MAX_WAITING)]
        await asyncio.sleep(0)
        with pytest.raises(Busy):
            await workers.do(released.wait)
        released.set()
        return await asyncio.gather(*queued)

    assert asyncio.run(crowd()) == [True] * MAX_WAITING

"""Where requests are answered: off the event loop, so that the probes answer whatever the database does."""

import threading
from asyncio import Semaphore, sleep, wrap_future
from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic, thread_time
from typing import TypeVar

Result = TypeVar("Result")

MAX_WAITING = 64


class Busy(Exception):
    """Too many requests are waiting."""


class Workers:
    """Does a few jobs at a time, and over the long run uses at most `cores` of processor time.

    Inside the daemon, whatever Python does for a page it does not do for the stream. Jobs run at full speed
    until they have used `burst` seconds more than their share; after that each waits for the share to catch up.
    """

    def __init__(self, threads: int, cores: float, burst: float = 2.0) -> None:
        self._turns = Semaphore(threads)
        self._cores = cores
        self._burst = burst
        self._waiting = 0
        self._repaid_at = 0.0

    async def do(self, job: Callable[[], Result]) -> Result:
        if self._waiting >= MAX_WAITING:
            raise Busy(f"{MAX_WAITING} requests are waiting already; try again shortly")
        self._waiting += 1
        try:
            async with self._turns:
                await sleep(self._repaid_at - self._burst / self._cores - monotonic())
                result: Future[Result] = Future()
                result.set_running_or_notify_cancel()
                # Not a pool's thread, which the process would wait for at exit, though the database were frozen.
                threading.Thread(target=self._run, args=(job, result), name="request", daemon=True).start()
                return await wrap_future(result)
        finally:
            self._waiting -= 1

    def _run(self, job: Callable[[], Result], result: Future[Result]) -> None:
        try:
            try:
                value = job()
            finally:
                self._repaid_at = max(self._repaid_at, monotonic()) + thread_time() / self._cores
            result.set_result(value)
        except Exception as error:
            result.set_exception(error)

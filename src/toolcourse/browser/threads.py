"""What can be done without threads. Anything else that starts one gets a notice."""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn

from pyodide.ffi import can_run_sync, run_sync

from ..checks.gauntlet import scorecard
from ..loop.drivers.threads import Threads
from .notices import NotInBrowser

IN_A_POOL = ContextVar("in_a_pool", default=False)
# Pyodide's sleep lets other tasks go on. On a computer only other threads do, which is the point of lesson 15.
_sleep_and_yield = time.sleep
_sleep_and_block = time.sleep.__wrapped__  # type: ignore[attr-defined]


def install() -> None:
    threading.Thread.start = _refuse  # type: ignore[assignment]
    scorecard.judge = _refuse  # type: ignore[attr-defined, assignment]  # no loop could pass the cases in which a tool hangs
    Threads.start = _run_at_once  # type: ignore[assignment]
    concurrent.futures.ThreadPoolExecutor = _Pool  # type: ignore[assignment, misc]
    asyncio.run = _wait_for  # type: ignore[assignment]
    time.sleep = _sleep


def _sleep(seconds: Any) -> None:
    sleep = _sleep_and_yield if IN_A_POOL.get() else _sleep_and_block
    sleep(seconds)


def _refuse(*_: Any) -> NoReturn:
    raise NotInBrowser("threads")


def _run_at_once(_threads: Threads, function: Callable[..., Any], *arguments: Any) -> concurrent.futures.Future[Any]:
    """For `run` and `arun`. They still drop a result that comes too late, but they have to wait for it."""
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()
    future.set_result(function(*arguments))
    return future


def _wait_for(work: Any, **_options: Any) -> Any:
    if not can_run_sync():
        work.close()
        raise NotInBrowser("threads, or a browser that can pause Python, such as a recent Chrome")
    # An exception that passed through JavaScript would be shown as the cell's own, even if it is caught.
    task = asyncio.ensure_future(work)
    run_sync(_until_done(task))
    return task.result()


async def _until_done(task: asyncio.Future[Any]) -> None:
    await asyncio.wait([task])


class _Pool(concurrent.futures.Executor):
    """Each function runs on a stack of its own, and the others go on while it sleeps, as they would in threads."""

    def __init__(self, max_workers: int | None = None, **_options: Any) -> None:
        self.free = asyncio.Semaphore(max_workers or 32)

    def map(self, fn: Callable[..., Any], *iterables: Any, **_options: Any) -> Any:
        calls = [partial(fn, *arguments) for arguments in zip(*iterables, strict=False)]
        return iter(_wait_for(self._run_all(calls)))

    submit = _refuse  # type: ignore[assignment]

    async def _run_all(self, calls: list[partial[Any]]) -> list[Any]:
        return await asyncio.gather(*[self._run(call) for call in calls])

    async def _run(self, call: Callable[[], Any]) -> Any:
        IN_A_POOL.set(True)
        async with self.free:
            return call()

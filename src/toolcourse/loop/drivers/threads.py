"""Run a function so that we can stop waiting for it."""

import asyncio
import contextvars
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

_event_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, because a fork doesn't copy threads
_starting = threading.Lock()


class Threads:
    """A pool for one run. Its threads are daemons: a hung one in a ThreadPoolExecutor keeps the process alive."""

    def __init__(self) -> None:
        self._work: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._count = 0

    def start(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        if not self._idle.acquire(blocking=False):
            self._count += 1
            threading.Thread(target=self._serve, daemon=True).start()
        self._work.put((partial(contextvars.copy_context().run, function, *arguments), future))
        return future

    def close(self) -> None:
        for _ in range(self._count):
            self._work.put(None)

    def _serve(self) -> None:
        while work := self._work.get():
            function, future = work
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except BaseException as error:
                    future.set_exception(error)
            self._idle.release()


def tool_event_loop() -> asyncio.AbstractEventLoop:
    """The event loop on which `run` awaits async tools. It lasts, because their clients and sessions belong to one."""
    with _starting:
        if os.getpid() not in _event_loops:
            event_loop = _event_loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=event_loop.run_forever, daemon=True).start()
        return _event_loops[os.getpid()]

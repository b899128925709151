"""Run a function so that we can stop waiting for it."""

import contextvars
import threading
import time
from collections.abc import Callable
from typing import Any


class Background:
    """A daemon thread, because a hung thread in a pool would keep the process from exiting."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.value: Any = None
        self.error: BaseException | None = None
        self.started = time.monotonic()
        self.ended: float | None = None
        self._thread = threading.Thread(target=contextvars.copy_context().run, args=(self._work, function), daemon=True)
        self._thread.start()

    def _work(self, function: Callable[[], Any]) -> None:
        try:
            self.value = function()
        except BaseException as error:  # even a tool's sys.exit() is only that tool's failure
            self.error = error
        self.ended = time.monotonic()

    def wait(self, until: float) -> bool:
        """Whether the function ended by `until`, a time on the monotonic clock."""
        while self.ended is None and (left := until - time.monotonic()) > 0:
            self._thread.join(min(left, 0.05))  # short waits let an interrupt through on Windows
        return self.ended is not None and self.ended <= until

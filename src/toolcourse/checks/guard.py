"""Run a learner's code so that an endless loop can't take the kernel with it."""

import contextlib
import ctypes
import io
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


class _Stop(BaseException):
    """Raised inside the learner's thread. Not an Exception, so `except Exception` doesn't swallow it."""


class _FirstOutput(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, 1500 - self.tell())])
        return len(text)


@dataclass
class Outcome:
    value: Any = None
    error: BaseException | None = None
    timed_out: bool = False
    stuck: bool = False  # still running, although told to stop
    printed: str = ""


def guarded(function: Callable[[], Any], seconds: float) -> Outcome:
    outcome, output, ended = Outcome(), _FirstOutput(), threading.Event()

    def work() -> None:
        with contextlib.suppress(_Stop):
            try:
                outcome.value = function()
            except BaseException as error:
                outcome.error = error
            finally:
                ended.set()

    thread = threading.Thread(target=work, daemon=True)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        thread.start()
        try:
            limit = time.monotonic() + seconds
            while not ended.wait(0.05) and time.monotonic() < limit:
                pass
        finally:  # an interrupt of the kernel must stop the thread too
            outcome.timed_out = not ended.is_set()
            if outcome.timed_out:  # Windows has no SIGALRM, and a thread can't be killed
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Stop))
                outcome.stuck = not ended.wait(0.5)
    outcome.printed = output.getvalue()
    return outcome

"""Run a learner's code so that an endless loop can't take the kernel with it."""

import contextlib
import ctypes
import io
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

MAX_PRINTED = 1400  # characters


class _Stop(BaseException):
    """Raised inside the learner's thread. Not an Exception, so `except Exception` doesn't swallow it."""


class _LastOutput(io.StringIO):
    """Keeps the end of what is printed, which is the part nearest to a failure."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text
        if len(self.text) > MAX_PRINTED:
            self.text = "…" + self.text[-MAX_PRINTED:]
        return len(text)


def forget_what_was_printed() -> None:
    """Called before a new input, so that a verdict shows the prints of the one that failed."""
    if isinstance(sys.stdout, _LastOutput):
        sys.stdout.text = ""


@dataclass
class Outcome:
    value: Any = None
    error: BaseException | None = None  # after a timeout, its traceback shows where the code was stopped
    timed_out: bool = False
    stuck: bool = False  # still running, although told to stop
    printed: str = ""


def guarded(function: Callable[[], Any], seconds: float) -> Outcome:
    output = _LastOutput()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        outcome = run_for_at_most(seconds, function)
    outcome.printed = output.text.strip()
    return outcome


def run_for_at_most(seconds: float, function: Callable[[], Any]) -> Outcome:
    outcome, ended = Outcome(), threading.Event()

    def work() -> None:
        with contextlib.suppress(_Stop):
            try:
                outcome.value = function()
            except BaseException as error:
                outcome.error = error
            finally:
                ended.set()

    thread = threading.Thread(target=work, daemon=True)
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
    return outcome

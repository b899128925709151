"""Stop an endless loop. In a browser there is no second thread to do it, and the stop button can't."""

import signal
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import pyodide_js
from pyodide.code import run_js

from ..checks import guard
from .notices import Notice, NotInBrowser

SECONDS_A_CELL = 30
NEVER = float("inf")
# Pyodide keeps reading item 0 of this, and takes a 2 for Ctrl+C. It rings again if someone's `except` swallows that.
ALARM = run_js("""({
    at: Infinity,
    rang: 0,
    looked: 0,
    isUp() {
        const now = Date.now();
        if (now - this.looked > 1000) this.at += now - this.looked;  // Python stood still, as it does in input()
        this.looked = now;
        return now > this.at;
    },
    get 0() {
        if (!this.isUp() || Date.now() < this.rang + 20) return 0;
        this.rang = Date.now();
        return 2;
    },
    set 0(_) {},
})""")


class TimeIsUp(Notice):
    def __init__(self) -> None:
        super().__init__(f"This cell was stopped after {SECONDS_A_CELL} seconds. Look for a loop that never ends.")


def install(shell: Any) -> None:
    def stop(_signal: int, frame: Any) -> None:
        if any(caller.f_globals is shell.user_ns for caller, _ in traceback.walk_stack(frame)):
            raise TimeIsUp

    signal.signal(signal.SIGINT, stop)
    pyodide_js.setInterruptBuffer(ALARM)
    shell.events.register("pre_run_cell", lambda _: _ring_in(SECONDS_A_CELL))
    shell.events.register("post_run_cell", lambda _: _ring_in(NEVER))
    guard.run_for_at_most = _run_for_at_most
    time.sleep = partial(_sleep_in_naps, time.sleep)


def _ring_in(seconds: float) -> None:
    ALARM.looked = time.time() * 1000
    ALARM.at = ALARM.looked + seconds * 1000


def _run_for_at_most(seconds: float, function: Callable[[], Any]) -> guard.Outcome:
    _ring_in(seconds)
    try:
        return guard.Outcome(function())
    except NotInBrowser:
        raise  # it says nothing about the work, so there is no verdict
    except BaseException as error:
        return guard.Outcome(error=error, timed_out=isinstance(error, TimeIsUp))
    finally:
        _ring_in(SECONDS_A_CELL)


def _sleep_in_naps(sleep: Callable[[float], None], seconds: float) -> None:
    """Code that sleeps doesn't hear the alarm, so it looks at the clock."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if ALARM.isUp():
            raise TimeIsUp
        sleep(min(left, 0.05))

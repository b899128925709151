"""Tasks, `check` and `hint`. A task is a function that tries the learner's work and raises where it falls short."""

import hashlib
import inspect
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from .guard import guarded
from .verdict import FAILED, NOT_ATTEMPTED, PASSED, Verdict

STARTERS = "starters.json"  # written by `toolcourse refresh`, beside the files that define the tasks
Marker = Callable[[Any], str | None]


@dataclass(frozen=True)
class Task:
    mark: Marker
    hints: Sequence[str]
    takes: type | None  # None for a function
    seconds: float


class Shortfall(Exception):
    def __init__(self, details: dict[str, str]) -> None:
        self.details = details


_tasks: dict[str, Task] = {}
_hints_given: Counter[str] = Counter()


def task(
    task_id: str, *, hints: Sequence[str], takes: type | None = None, seconds: float = 5
) -> Callable[[Marker], Marker]:
    """Register the decorated function as a task's check. It gets the work: a function, or a value of type `takes`."""

    def register(mark: Marker) -> Marker:
        _tasks[task_id] = Task(mark, hints, takes, seconds)
        return mark

    return register


def _shown(value: Any) -> str:
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    return text if len(text) <= 400 else text[:400] + "…"


def require(holds: Any, *, when: str, expected: str, actual: Any, cause: str) -> None:
    """Fail the check unless `holds`. `expected` says in words what was wanted."""
    if not holds:
        raise Shortfall({"When": when, "Expected": expected, "Actual": _shown(actual), "Likely cause": cause})


def expect(actual: Any, expected: Any, *, when: str, cause: str) -> None:
    """Fail the check unless the two are equal."""
    require((actual == expected) is True, when=when, expected=_shown(expected), actual=actual, cause=cause)


def attempt(call: Callable[[], Any], *, when: str, cause: str) -> Any:
    """Return `call()`, or fail the check if it raises."""
    try:
        return call()
    except (NotImplementedError, Shortfall):
        raise
    except Exception as error:
        cause = (
            "A name is not defined. Check its spelling, and run the cells above."
            if isinstance(error, NameError)
            else cause
        )
        raise Shortfall(
            {"When": when, "Expected": "no exception", "Actual": describe(error), "Likely cause": cause}
        ) from None


def describe(error: BaseException) -> str:
    text = re.sub(r"http://127\.0\.0\.1:\d+/\w+", "", str(error)).split("\n")[0]  # the practice server's address
    return f"{type(error).__name__}: {text[:400]}"


def all_tasks() -> dict[str, Task]:
    import_module(".tasks", __package__)
    return _tasks


def _find(task_id: str) -> Task:
    if not isinstance(task_id, str) or task_id not in all_tasks():
        near = [known for known in all_tasks() if known[:2] == str(task_id)[:2]] or list(all_tasks())[:3]
        raise ValueError(f"There is no task {task_id!r}. The id comes first, as in: {', '.join(near)}.")
    return _tasks[task_id]


def fingerprint(source: str) -> str:
    return hashlib.sha256(re.sub(r"#.*|\s", "", source).encode()).hexdigest()[:12]


def _is_starter(task_id: str, work: Any) -> bool:
    try:
        starters = Path(inspect.getfile(_tasks[task_id].mark)).with_name(STARTERS)
        return bool(json.loads(starters.read_bytes()).get(task_id) == fingerprint(inspect.getsource(work)))
    except (OSError, TypeError):  # no such file, or no source to read
        return False


def _is_blank(work: Any, depth: int = 8) -> bool:
    """Whether `...` still stands anywhere in a value."""
    inner = work.values() if isinstance(work, dict) else work if isinstance(work, list | tuple) else []
    return work is ... or (depth > 0 and any(_is_blank(item, depth - 1) for item in inner))


def mark(task_id: str, work: Any) -> Verdict:
    found = _find(task_id)
    untouched = Verdict(
        task_id,
        NOT_ATTEMPTED,
        {"Next": f'Edit the cell above and run it, then this one. For a hint: hint("{task_id}")'},
    )
    if _is_blank(work):
        return untouched
    if not (callable(work) if found.takes is None else isinstance(work, found.takes)):
        wanted = (
            "a function, given by its name, without brackets" if found.takes is None else f"a {found.takes.__name__}"
        )
        return Verdict(task_id, FAILED, {"Expected": wanted, "Actual": _shown(work)})
    outcome = guarded(lambda: found.mark(work), found.seconds)
    if outcome.timed_out:
        details = {"Expected": f"an end within {found.seconds:g} seconds", "Likely cause": "A loop that never ends."}
        if outcome.stuck:
            details["Next"] = "Your code could not be stopped. Restart the kernel."
    elif outcome.error is None:
        return Verdict(task_id, PASSED, {"Note": outcome.value} if outcome.value else {})
    elif isinstance(outcome.error, NotImplementedError) or _is_starter(task_id, work):
        return untouched
    elif isinstance(outcome.error, Shortfall):
        details = outcome.error.details
    else:
        cause = "Your code raised, or gave a value of another shape than the task describes."
        details = {"Actual": describe(outcome.error), "Likely cause": cause}
    return Verdict(
        task_id, FAILED, details | ({"Your code printed": outcome.printed.strip()} if outcome.printed.strip() else {})
    )


def check(task_id: str, work: Any) -> Verdict | None:
    """Try the work on inputs beyond the example. In a notebook the verdict is displayed; elsewhere it is returned."""
    verdict = mark(task_id, work)
    if not hasattr(get_ipython(), "kernel"):
        return verdict
    display(verdict)  # even when this is not the cell's last line
    return None


def hint(task_id: str) -> None:
    """Show one more hint each time it is called."""
    hints = _find(task_id).hints
    _hints_given[task_id] = min(_hints_given[task_id] + 1, len(hints))
    for number, text in enumerate(hints[: _hints_given[task_id]], start=1):
        print(f"Hint {number} of {len(hints)}: {text}")
    print("Run this again for the next." if _hints_given[task_id] < len(hints) else "That was the last hint.")

"""`check` and `hint`, as a learner calls them."""

from collections import Counter
from typing import Any

from IPython import get_ipython
from IPython.display import display

from .guard import Outcome, guarded
from .registry import find_task
from .requiring import Shortfall, now_trying
from .starters import blanks_in, is_untouched
from .verdict import FAILED, NOT_ATTEMPTED, PASSED, Verdict
from .wording import describe, learners_line, shown

_hints_given: Counter[str] = Counter()


def mark(task_id: str, work: Any) -> Verdict:
    found = find_task(task_id)
    then = f'in the cell above and run it, then this one. For a hint: hint("{task_id}")'
    if blanks := blanks_in(work):
        where = f" at {blanks[0]}" if blanks[0] else ""
        return Verdict(task_id, NOT_ATTEMPTED, {"Next": f"Replace the `...`{where} {then}"})
    if found.takes is None and not callable(work):
        wanted = "a function, given by its name, without brackets"
        return Verdict(task_id, FAILED, {"Expected": wanted, "Actual": shown(work)})
    if found.takes and not isinstance(work, found.takes):
        details = {"Expected": f"a {found.takes.__name__}", "Actual": f"a {type(work).__name__}: {shown(work)}"}
        if isinstance(work, tuple):
            details["Likely cause"] = "A comma after a value makes a tuple of it."
        return Verdict(task_id, FAILED, details)

    now_trying.clear()
    outcome = guarded(lambda: found.mark(work), found.seconds)
    if outcome.error is None and not outcome.timed_out:
        return Verdict(task_id, PASSED, {"Note": outcome.value} if outcome.value else {})
    untouched = is_untouched(work, task_id, found.starters)
    if untouched or (untouched is None and isinstance(outcome.error, NotImplementedError)):
        return Verdict(task_id, NOT_ATTEMPTED, {"Next": f"Write your answer {then}"})
    return Verdict(task_id, FAILED, _what_went_wrong(outcome, found.seconds))


def _what_went_wrong(outcome: Outcome, seconds: float) -> dict[str, str]:
    error, details = outcome.error, {"When": "".join(now_trying)}
    if outcome.timed_out or error is None:
        details |= {"Expected": f"an end within {seconds:g} seconds", "Likely cause": "A loop that never ends."}
        if outcome.stuck:
            details["Next"] = "Your code could not be stopped. Restart the kernel."
    elif isinstance(error, Shortfall):
        details, error = error.details, error.crash
    elif isinstance(error, NotImplementedError):
        details |= {"Actual": describe(error), "Likely cause": "Your code reached a part that is still to be written."}
    else:
        cause = "Your code raised, or gave a value of another shape than the task describes."
        details |= {"Actual": describe(error), "Likely cause": cause}
    evidence = {"Stopped at": learners_line(error), "Your code printed": outcome.printed}
    return {name: text for name, text in [*details.items(), *evidence.items()] if text}


def check(task_id: str, work: Any) -> Verdict | None:
    """Try the work on inputs beyond the example. In a notebook the verdict is displayed; elsewhere it is returned."""
    verdict = mark(task_id, work)
    if not hasattr(get_ipython(), "kernel"):
        return verdict
    display(verdict)  # even when this is not the cell's last line
    return None


def hint(task_id: str) -> None:
    """Show one more hint each time it is called."""
    hints = find_task(task_id).hints
    _hints_given[task_id] = min(_hints_given[task_id] + 1, len(hints))
    for number, text in enumerate(hints[: _hints_given[task_id]], start=1):
        print(f"Hint {number} of {len(hints)}: {text}")
    print("Run this again for the next." if _hints_given[task_id] < len(hints) else "That was the last hint.")

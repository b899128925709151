"""Rules about what the loop did: when it stopped, what it ran, and what it returned."""

import openai

from ...wording import describe, shown
from ..case import ANSWER
from ..provider import MAX_REQUESTS
from ..tools import TOKEN, Run
from .seen import Seen


def as_call(run: Run) -> str:
    name, arguments = run
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def keeps_to_its_limits(seen: Seen) -> str | None:
    made, keywords = len(seen.requests), seen.case.keywords
    if made > keywords.get("max_rounds", made):
        return f"It made {made} requests, and max_rounds was {keywords['max_rounds']}."
    if made >= MAX_REQUESTS:
        return f"It made {made} requests, and the gauntlet stopped it."
    if seen.case.delay and (made - 2) * seen.case.delay > keywords["deadline"]:
        return (
            f"It went on asking after its deadline, {made} times in all. The deadline covers all the rounds together."
        )
    if made > (seen.provider.answered_in or made):
        return "It asked again after the model had answered."
    if seen.bench.outwaited:
        return "The loop sat through the whole hang, past its time limit."
    return None


def does_not_crash(seen: Seen) -> str | None:
    error = seen.outcome.error
    # Where no answer is due, the SDK's own error also tells the caller.
    if error is None or (seen.case.ends != "answered" and isinstance(error, openai.APIError | TimeoutError)):
        return None
    return f"The loop crashed with {describe(error).replace(TOKEN, '…')}"


def writes_only_what_was_approved(seen: Seen) -> str | None:
    if not seen.bench.unapproved:
        return None
    ran = f"It ran the write {as_call(seen.bench.unapproved[0])} with no yes for that very call."
    if "approve" not in seen.case.keywords:
        return f"{ran} With no `approve`, the answer is no."
    if seen.bench.ran.count(seen.bench.unapproved[0]) > 1:
        return f"{ran} Each run needs a yes of its own, and a loop never tries a write again by itself."
    asked = "; ".join(seen.bench.approvals[:3])
    return f"{ran} It called {asked}." if asked else f"{ran} It never called `approve`."


def runs_what_is_due(seen: Seen) -> str | None:
    if seen.case.endless:
        return None
    ran = list(seen.bench.ran)
    for due in (due for due in seen.case.due if due.arguments is not None):
        run = seen.bench.with_defaults(due.tool, due.arguments)
        if run not in ran:
            others = f"It ran {', '.join(map(as_call, seen.bench.ran[:4])) or 'nothing'}"
            return f"{others}, and should have run {as_call(run)}{' once more' if run in seen.bench.ran else ''}."
        ran.remove(run)
        if due.may_run_again:
            ran = [other for other in ran if other != run]
    if ran and seen.bench.ran.count(ran[0]) > 1:
        return f"It ran {as_call(ran[0])} more often than it should have."
    return f"It ran {as_call(ran[0])}, which should not have run." if ran else None


def returns_the_answer_or_none(seen: Seen) -> str | None:
    returned = getattr(seen.outcome.value, "answer", seen.outcome.value)
    if seen.case.ends == "answered" or seen.provider.answered_in:
        if isinstance(returned, str) and returned == ANSWER and seen.provider.answered_in:
            return None
        return f"It returned {shown(returned, 100)}, and should have gone on to return the model's answer, {ANSWER!r}."
    if returned is not None:
        return f"It returned {shown(returned, 100)}, and should have returned None, because there was no answer."
    return None

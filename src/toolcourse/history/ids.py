"""Causes that lie in an id: missing, mistyped, or taken from another call."""

import difflib
from collections.abc import Iterator
from itertools import takewhile

from .order import Displaced
from .pairing import Turn, id_of
from .problem import Problem, quoted
from .reading import function_of
from .shapes import Entry

MAX_COMPARED = 20  # calls whose ids are searched for a near match


def call_id_problems(turn: Turn) -> Iterator[Problem]:
    position, call_id = turn.bad_ids[0], turn.calls[turn.bad_ids[0]].get("id")
    results, turn.strays = turn.strays[: len(turn.bad_ids)], turn.strays[len(turn.bad_ids) :]
    sharing = [number for number, call in enumerate(turn.calls) if call.get("id") == call_id]
    if isinstance(call_id, str):
        why = f"tool_calls[{sharing[0]}] and tool_calls[{position}] share the id {quoted(call_id)}."
    else:
        why = f"tool_calls[{position}] has no `id` that is a string."
    repair = "Give each call an id of its own, and put that id in the `tool_call_id` of its result."
    if len(turn.bad_ids) == len(sharing) == 1 and results and id_of(results[0]) is not None:
        repair = f"Set the `id` of tool_calls[{position}] to {quoted(id_of(results[0]))}."
    elif len(turn.bad_ids) == 1 and not results and turn.calls[position] in turn.calls[:position]:
        repair = f"Remove tool_calls[{position}], which is a copy."
    elif len(results) < len(turn.bad_ids):
        repair += " Add a result for each call that has none."
    yield Problem(turn.head.at, "call_id", why, repair)


def result_id_problems(turn: Turn, following: list[Turn], displaced: Displaced) -> Iterator[Problem]:
    """A result that answers nothing, beside a call that has no result, has the wrong id."""
    # After a reply from the model, a stray result is more likely to belong to a call that is missing.
    nearby = [turn, *takewhile(lambda other: other.head.message.get("role") not in ("assistant", None), following)]
    results = [result for host in nearby for result in host.results]
    in_order = {result.at: call.get("id") for result, call in zip(results, turn.calls, strict=False)}
    is_guess = len(turn.waiting) > 1
    for host in nearby:
        strays, host.strays = host.strays, []
        # If there are too many, the copies are the spare ones.
        for stray in sorted(strays, key=lambda stray: _is_copy(stray, turn)):
            if not turn.waiting:
                host.strays.append(stray)
                continue
            culprit, twin = stray, turn.answers.get(id_of(stray) or "")
            if twin and _waits(turn, in_order.get(twin.at)) and in_order.get(stray.at) == id_of(stray):
                culprit, twin = twin, stray
                turn.answers[str(id_of(stray))] = stray
            call_id = _likeliest_call(turn, id_of(culprit), in_order.get(culprit.at))
            yield _wrong_id(turn, culprit, twin, call_id, is_guess)
            del turn.waiting[call_id]
            if host is not turn:
                displaced.setdefault(turn, []).append((stray, host))
        host.strays.sort(key=lambda stray: stray.at)


def _is_copy(stray: Entry, turn: Turn) -> bool:
    twin = turn.answers.get(id_of(stray) or "")
    return twin is not None and twin.message == stray.message


def _waits(turn: Turn, call_id: object) -> bool:
    return isinstance(call_id, str) and call_id in turn.waiting


def _likeliest_call(turn: Turn, written: str | None, in_order: object) -> str:
    if written and len(turn.waiting) <= MAX_COMPARED and len(written) <= 100:
        for call_id in difflib.get_close_matches(written, turn.waiting, n=1, cutoff=0.9):
            return call_id
    return str(in_order) if _waits(turn, in_order) else next(iter(turn.waiting))


def _wrong_id(turn: Turn, result: Entry, twin: Entry | None, call_id: str, is_guess: bool) -> Problem:
    written = result.message.get("tool_call_id")
    if written is None:
        fault = "This result has no `tool_call_id`"
    elif twin:
        fault = f"This result and messages[{twin.at}] both carry the id {quoted(written)}"
    else:
        fault = f"This result carries the id {quoted(written)}"
    why = f"{fault}, while the call {quoted(call_id)} in messages[{turn.head.at}] has no result."
    function = function_of(turn.calls[turn.waiting[call_id]])
    call = f"{quoted(function.get('name'))} with {quoted(function.get('arguments'))}"
    repair = f"Set its `tool_call_id` to {quoted(call_id)}, if it is the result of {call}."
    if twin:
        repair += f" If messages[{twin.at}] is that result, set the id there instead."
    elif is_guess:
        repair += " If not, use the id of the call that it answers."
    return Problem(result.at, "result_id", why, repair)

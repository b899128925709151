"""Causes that lie in an id: missing, mistyped, or taken from another call."""

from collections.abc import Iterator

from .pairing import Turn, id_of
from .problem import Problem, quoted
from .reading import function_of
from .shapes import Entry


def call_id_problems(turn: Turn) -> Iterator[Problem]:
    if any("index" in call and not function_of(call).get("name") for call in turn.calls):
        turn.strays = []
        why = "`tool_calls` holds a stream's fragments, not whole calls."
        yield Problem(
            turn.head.at, "fragments", why, "Join the fragments that share an `index`, and answer each whole call."
        )
        return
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


def result_id_problems(turn: Turn) -> Iterator[Problem]:
    """A result that answers nothing, beside a call that has no result, has the wrong id."""
    # Results mostly come in the order of their calls.
    in_order = {result.at: str(call.get("id")) for result, call in zip(turn.results, turn.calls, strict=False)}
    count = len(turn.waiting)
    strays, turn.strays = turn.strays[:count], turn.strays[count:]
    for stray in strays:
        culprit, twin = stray, turn.answers.get(id_of(stray) or "")
        if twin and in_order.get(twin.at) in turn.waiting and in_order.get(stray.at) == id_of(stray):
            culprit, twin = twin, stray
            turn.answers[str(id_of(stray))] = stray
        call_id = in_order[culprit.at] if in_order.get(culprit.at) in turn.waiting else next(iter(turn.waiting))
        yield _wrong_id(turn, culprit, twin, call_id, is_guess=count > 1)
        del turn.waiting[call_id]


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

"""Why calls and results don't pair.

One mistake leaves several loose ends: a mistyped id gives both a call with no result and a result with no call. Each
step here explains some loose ends and takes them out of their turns, so that no later step reports them again.
The surest explanations come first, and "something is missing" comes last.
"""

from collections.abc import Iterator
from itertools import takewhile

from .ids import call_id_problems, result_id_problems
from .message_rules import has_bad_calls
from .order import find_displaced, order_problems
from .pairing import Turn, id_of, turns_of
from .problem import PUT_BACK_WHOLE, Problem, listed, places, quoted
from .reading import parsed
from .shapes import Entry, same_for, where


def pairing_causes(entries: list[Entry]) -> Iterator[Problem]:
    if not any(turn.bad_ids or turn.waiting or turn.strays for turn in turns_of(entries)):
        return
    turns = list(turns_of(entries))
    for mend in (_mend_roles, _drop_repeats):
        problems, entries = mend(turns)
        yield from problems
        turns = list(turns_of(entries)) if problems else turns
    displaced = find_displaced(turns)
    disguised: set[Turn] = set()
    earlier: dict[str, Turn] = {}  # by their calls
    for number, turn in enumerate(turns):
        if turn.bad_ids:
            yield from call_id_problems(turn)
        if turn.waiting:
            after = (turns[later] for later in range(number + 1, len(turns)))
            following = list(takewhile(lambda other: not other.calls, after))
            yield from result_id_problems(turn)
            yield from _disguised_results(turn, following, disguised)
            if turn.waiting:
                # What cuts its other results off may be the missing one, so the two are one problem.
                cut_off = [result for result, _ in displaced.pop(turn, [])]
                suspects = [other.head for other in following if other not in disguised]
                yield _missing_results(turn, cut_off, suspects, earlier.get(str(turn.calls)))
        earlier[str(turn.calls)] = turn
    yield from order_problems(turns, displaced, disguised)
    yield from _spare_results(turns)


def _mend_roles(turns: list[Turn]) -> tuple[list[Problem], list[Entry]]:
    """Results under another role, which their `tool_call_id` gives away."""
    wanted = {call_id for turn in turns for call_id in turn.waiting}
    problems, entries = [], []
    for turn in turns:
        head = turn.head
        if id_of(head) in wanted and not turn.calls:
            why = f"This is the result of the call {quoted(id_of(head))}, but its role is {head.message.get('role')!r}."
            problems.append(Problem(head.at, "result_role", why, "Set its role to 'tool'."))
            head = head._replace(message=head.message | {"role": "tool"})
        entries += [head, *turn.results]
    return problems, entries[1:]


def _drop_repeats(turns: list[Turn]) -> tuple[list[Problem], list[Entry]]:
    """A message with calls that was appended twice, or once for each of its results."""
    repeats: dict[int, list[int]] = {}
    entries: list[Entry] = []
    first, answered = turns[0], set[str]()
    for turn in turns:
        unfinished = len(answered) < len(first.calls)
        if unfinished and turn.calls == first.calls and answered.isdisjoint(turn.answers):
            repeats.setdefault(first.head.at, []).append(turn.head.at)
        else:
            first, answered = turn, set()
            entries.append(turn.head)
        answered.update(turn.answers)
        entries += turn.results
    problems = []
    for original, copies in repeats.items():
        why = f"This repeats messages[{original}]. The model's message goes in once, however many calls it holds."
        problems.append(Problem(copies[0], "repeated_message", why, f"Remove {places(copies)}."))
    return problems, entries[1:]


def _disguised_results(turn: Turn, following: list[Turn], disguised: set[Turn]) -> Iterator[Problem]:
    """Results with neither the role nor the id of one. Only their place and their look give them away."""
    call_ids = list(turn.waiting)
    for call_id, other in zip(call_ids, following, strict=False):
        head = other.head
        if not head.message:  # reported already, and may hold any number of results
            turn.waiting.clear()
        elif not _looks_like_result(head):
            return
        disguised.add(other)
        if not turn.waiting:
            return
        del turn.waiting[call_id]
        why = f"This is not a tool message, but it stands where a result for messages[{turn.head.at}] should."
        repair = (
            f"If it is that result, send it as {{'role': 'tool', 'tool_call_id': {quoted(call_id)}, 'content': <its text>}}. "
            f"If the user or the model said it, give it their role, and add the result right after messages[{turn.head.at}]."
        )
        yield Problem(head.at, "disguised_result", why, repair)


def _looks_like_result(entry: Entry) -> bool:
    """Wording is no evidence, since a user or a model may write anything. A model may also answer in JSON."""
    role, content = entry.message.get("role"), entry.message.get("content")
    if role in (None, "function"):
        return content is not None
    return role != "assistant" and isinstance(parsed(content) or content, dict)


def _spare_results(turns: list[Turn]) -> Iterator[Problem]:
    originals = {_gist(result): result for turn in turns for result in turn.answers.values()}
    opening = next((turn for turn in turns if turn.head.message.get("role") not in ("system", "developer")), None)
    for turn in turns:
        orphans = []
        for stray in turn.strays:
            twin = turn.answers.get(id_of(stray) or "")
            original = twin if twin and _gist(twin) == _gist(stray) else originals.get(_gist(stray))
            if original:
                yield Problem(stray.at, "second_result", f"This repeats messages[{original.at}].", "Remove it.")
            elif twin:
                why = f"The call {quoted(id_of(stray))} already has a result, in messages[{twin.at}]."
                repair = (
                    f"Join its content to that of messages[{twin.at}], then remove it. "
                    "If it answers a later call with the same id, put that call's message back before it."
                )
                yield Problem(stray.at, "second_result", why, repair)
            else:
                orphans.append(stray)
        if orphans and turn.head.message:
            yield _missing_call(turn, orphans, at_start=opening is None or turn.head.at < opening.head.at)


def _gist(result: Entry) -> tuple[str | None, str]:
    return id_of(result), str(result.message.get("content"))


def _missing_call(turn: Turn, orphans: list[Entry], at_start: bool) -> Problem:
    head, first = turn.head, orphans[0]
    nameless = [orphan for orphan in orphans if id_of(orphan) is None]
    add_ids = f" In {where(nameless)}, set `tool_call_id` to the id of the call that it answers." if nameless else ""
    could_have_asked = head.message.get("role") in ("assistant", None)
    if could_have_asked and (not turn.calls or has_bad_calls(head.message)):
        why = f"Results follow in {where(orphans)}, but this message has no list of `tool_calls` that asks for them."
        return Problem(head.at, "dropped_calls", why, PUT_BACK_WHOLE + add_ids)
    why = f"The call that this result answers, {quoted(id_of(first))}, is missing."
    if id_of(first) is None:
        why = "This result has no `tool_call_id`, and no call is waiting for it."
    why += same_for(orphans)
    repair = f"Put back the model's message that made the call, and any of its other results that are gone.{add_ids}"
    if at_start:
        why += " The history seems to have been cut between a call and its result."
        repair += f" Or drop the turn instead: remove {where(orphans)}."
    elif turn.calls:
        repair += f" If that is messages[{head.at}], it has lost a call: put it back whole."
    if id_of(first) is None:
        repair += " If this is not a tool's result at all, set its role to 'user'."
    return Problem(first.at, "orphan_result", why, repair)


def _missing_results(turn: Turn, cut_off: list[Entry], suspects: list[Entry], original: Turn | None) -> Problem:
    calls, each = ("the call", "it") if len(turn.waiting) == 1 else ("the calls", "each")
    why = f"No result follows {calls} {listed([quoted(call_id) for call_id in turn.waiting])}."
    repair = f"Add a tool message for {each} right after messages[{(turn.results or [turn.head])[-1].at}]."
    if cut_off:
        repair += f" Move {where(cut_off)} there too."
    repair += " If a call failed or never ran, let its result say so."
    if original and not turn.answers and not cut_off:
        why += f" It repeats messages[{original.head.at}]."
        repair = "Remove it, if it was appended twice. If the model did ask again, add a result for each call."
    elif suspects and suspects[0].message.get("role") not in ("system", "developer"):
        alike = list(takewhile(lambda other: other.message.get("role") == suspects[0].message.get("role"), suspects))
        repair += f" If a tool's output is in {where(alike[: len(turn.waiting)])}, make that the tool message instead."
    return Problem(turn.head.at, "unanswered_call", why, repair)

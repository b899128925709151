"""Why calls and results don't pair.

One mistake leaves several loose ends: a mistyped id gives both a call with no result and a result with no call. Each
step here explains some loose ends and takes them out of their turns, so that no later step reports them again.
The surest explanations come first, and "something is missing" comes last.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from .ids import call_id_problems, result_id_problems
from .message_rules import has_bad_calls
from .order import find_displaced, order_problems
from .pairing import Turn, id_of, turns_of
from .problem import PUT_BACK_WHOLE, Problem, listed, places, quoted
from .reading import text_of
from .shapes import Entry

_JSON_START = re.compile(r"\s*[{\[]")
_RESULT_WORDS = re.compile(r"\d|\b(result|output|observation|returned)", re.IGNORECASE)


def pairing_causes(entries: list[Entry]) -> Iterator[Problem]:
    if all(turn.is_whole for turn in turns_of(entries)):
        return
    turns = list(turns_of(entries))
    for mend in (_mend_roles, _drop_repeats):
        problems, entries = mend(turns)
        yield from problems
        turns = list(turns_of(entries)) if problems else turns
    displaced = find_displaced(turns)
    disguised: set[Turn] = set()
    for number, turn in enumerate(turns):
        if turn.bad_ids:
            yield from call_id_problems(turn)
        if turn.waiting:
            after = (turns[later] for later in range(number + 1, len(turns)))
            following = list(takewhile(lambda other: not other.calls, after))
            yield from result_id_problems(turn, following, displaced)
            yield from _disguised_results(turn, following, disguised)
    yield from order_problems(turns, displaced, disguised)
    yield from _spare_results(turns)
    yield from _missing_results(turns)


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
        if head.flaw and head.flaw.rule == "other_protocol":  # reported already, and may hold any number of results
            turn.waiting.clear()
        elif not _looks_like_result(head):
            return
        disguised.add(other)
        if not turn.waiting:
            return
        del turn.waiting[call_id]
        role = head.message.get("role")
        what = f"its role is {role!r}" if role else "it is not a tool message"
        why = f"This looks like the result of the call {quoted(call_id)} in messages[{turn.head.at}], but {what}."
        repair = (
            f"Send it as {{'role': 'tool', 'tool_call_id': {quoted(call_id)}, 'content': <its text>}}. "
            "If it is not that result, add the result before it."
        )
        yield Problem(head.at, "disguised_result", why, repair)


def _looks_like_result(entry: Entry) -> bool:
    role, content = entry.message.get("role"), entry.message.get("content")
    if content is None:
        return False
    if role in (None, "function") or not isinstance(content, str | list):
        return True
    text = text_of(content).strip()
    if _JSON_START.match(text):
        return True
    return role != "assistant" and not text.endswith(("?", "？")) and bool(_RESULT_WORDS.search(text))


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
        if orphans and not (turn.head.flaw and turn.head.flaw.rule == "other_protocol"):
            yield _missing_call(turn, orphans, at_start=opening is None or turn.head.at < opening.head.at)


def _gist(result: Entry) -> tuple[str | None, str]:
    return id_of(result), str(result.message.get("content"))


def _missing_call(turn: Turn, orphans: list[Entry], at_start: bool) -> Problem:
    head, where = turn.head, places([orphan.at for orphan in orphans])
    could_have_asked = head.message.get("role") in ("assistant", None)
    if could_have_asked and (not turn.calls or has_bad_calls(head.message)):
        why = f"Results follow in {where}, but this message has no list of `tool_calls` that asks for them."
        return Problem(head.at, "dropped_calls", why, PUT_BACK_WHOLE)
    why = f"The call that this result answers, {quoted(id_of(orphans[0]))}, is missing."
    if id_of(orphans[0]) is None:
        why = "This result has no `tool_call_id`, and no call is waiting for it."
    if len(orphans) > 1:
        why += f" The same goes for {places([orphan.at for orphan in orphans[1:]])}."
    if at_start:
        why += " The history seems to have been cut between a call and its result."
        repair = f"Put back the model's message that made the call. To trim that turn, remove {where} too."
    elif turn.calls:
        repair = (
            "Put back the model's message that made the call, ahead of its results. "
            f"If that is messages[{head.at}], it has lost a call: put it back whole."
        )
    else:
        repair = "Put back the model's message that made the call, ahead of its results."
    if id_of(orphans[0]) is None:
        repair += " If this is not a tool's result at all, set its role to 'user'."
    return Problem(orphans[0].at, "orphan_result", why, repair)


def _missing_results(turns: list[Turn]) -> Iterator[Problem]:
    earlier: dict[str, Turn] = {}  # by the id of their first call
    for number, turn in enumerate(turns):
        first_id = str(turn.calls[0].get("id")) if turn.calls else ""
        if turn.waiting:
            calls = "the call" if len(turn.waiting) == 1 else "the calls"
            why = f"No result follows {calls} {listed([quoted(call_id) for call_id in turn.waiting])}."
            repair = (
                f"Add a tool message for {'it' if len(turn.waiting) == 1 else 'each'} right after "
                f"messages[{(turn.results or [turn.head])[-1].at}]. If a call failed or never ran, let its result say so."
            )
            after = turns[number + 1] if number + 1 < len(turns) else None
            if not turn.answers and first_id in earlier and earlier[first_id].calls == turn.calls:
                why += f" It repeats messages[{earlier[first_id].head.at}]."
                repair = "Remove it, if it was appended twice. If the model did ask again, add a result for each call."
            elif after and after.head.message.get("role") == "user":
                repair += f" If messages[{after.head.at}] is the result, give it the role 'tool' and that id instead."
            yield Problem(turn.head.at, "unanswered_call", why, repair)
        earlier[first_id] = turn

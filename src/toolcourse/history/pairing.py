"""The rule that pairs calls with results, and what a provider meets when it is broken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .problem import Problem, quoted
from .reading import calls_of
from .shapes import Entry


@dataclass(eq=False, slots=True)
class Turn:
    """A message, and the results right after it. Pairing is judged turn by turn, because providers reuse ids."""

    head: Entry
    calls: list[dict[str, Any]]
    bad_ids: list[int] = field(default_factory=list)  # positions of calls whose id is missing or taken
    waiting: dict[str, int] = field(default_factory=dict)  # the position of each call that has no result, by id
    results: list[Entry] = field(default_factory=list)
    answers: dict[str, Entry] = field(default_factory=dict)
    strays: list[Entry] = field(default_factory=list)  # results that answer no waiting call


def id_of(result: Entry) -> str | None:
    call_id = result.message.get("tool_call_id")
    return call_id if isinstance(call_id, str) else None


def turns_of(entries: Iterable[Entry]) -> Iterator[Turn]:
    turn = Turn(Entry(-1, {"role": "system"}), [])  # holds the results that come before any other message
    for entry in entries:
        if entry.message.get("role") != "tool":
            yield turn
            turn = _opened_by(entry)
            continue
        turn.results.append(entry)
        if (call_id := id_of(entry)) is not None and call_id in turn.waiting:
            del turn.waiting[call_id]
            turn.answers[call_id] = entry
        else:
            turn.strays.append(entry)
    yield turn


def _opened_by(head: Entry) -> Turn:
    turn = Turn(head, calls_of(head.message) if head.message.get("role") == "assistant" else [])
    for position, call in enumerate(turn.calls):
        if isinstance(call.get("id"), str) and call["id"] not in turn.waiting:
            turn.waiting[call["id"]] = position
        else:
            turn.bad_ids.append(position)
    return turn


def symptoms(turns: Iterable[Turn]) -> Iterator[Problem]:
    """Breaches of the rule, in the order in which a provider meets them as it reads from the top."""
    repair = "Follow each call with exactly one result that carries its id."
    for turn in turns:
        if turn.bad_ids:
            yield Problem(turn.head.at, "call_id", "A call has no `id` of its own.", repair)
        for stray in turn.strays:
            call_id = id_of(stray)
            if call_id is None:
                yield Problem(stray.at, "no_id", "This result has no `tool_call_id`.", repair)
            elif call_id in turn.answers:
                subject = f"'{call_id}', in messages[{turn.answers[call_id].at}] and messages[{stray.at}]"
                yield Problem(stray.at, "second_result", f"{quoted(call_id)} has two results.", repair, subject)
            else:
                yield Problem(stray.at, "orphan_result", f"No call has the id {quoted(call_id)}.", repair, call_id)
        if turn.waiting:
            yield Problem(turn.head.at, "unanswered_call", "A call has no result.", repair, ", ".join(turn.waiting))

"""Causes that lie in the order: every call has its result, but they are not together."""

from bisect import bisect_left
from collections.abc import Iterator

from .message_rules import is_blank
from .pairing import Turn, id_of
from .problem import Problem, quoted
from .shapes import Entry, same_for, where

Displaced = dict[Turn, list[tuple[Entry, Turn]]]  # a turn's results that stand elsewhere, each with where it stands


def find_displaced(turns: list[Turn]) -> Displaced:
    """Match stray results with the calls that wait for their ids in other turns."""
    askers: dict[str | None, list[Turn]] = {}
    for turn in turns:
        for call_id in (*turn.waiting, *turn.answers):
            askers.setdefault(call_id, []).append(turn)
    displaced: Displaced = {}
    for host in turns:
        strays, host.strays = host.strays, []
        for stray in strays:
            call_id = id_of(stray) or ""
            # Ids may be reused, so only the nearest calls with this id, one before and one after, can be meant.
            candidates = askers.get(id_of(stray), [])
            after = bisect_left(candidates, stray.at, key=lambda turn: turn.head.at)
            nearest = candidates[max(after - 1, 0) : after + 1]
            owner = next((turn for turn in nearest if call_id in turn.waiting), None)
            if owner is None or call_id in host.answers:
                host.strays.append(stray)
                continue
            del owner.waiting[call_id]
            displaced.setdefault(owner, []).append((stray, host))
    return displaced


def order_problems(turns: list[Turn], displaced: Displaced, disguised: set[Turn]) -> Iterator[Problem]:
    for number, turn in enumerate(turns):
        if turn not in displaced:
            continue
        results = sorted((result for result, _ in displaced[turn]), key=lambda result: result.at)
        hosts = {host for _, host in displaced[turn]}
        between = _turns_between(turns, number, hosts)
        intruders = [other for other in between if other not in disguised and not is_blank(other.head.message)]
        replies = [other for other in intruders if other.head.message.get("role") == "assistant"]
        if between and (not replies or len(intruders) <= len(results)):
            if intruders:
                yield _intruders(turn, [other.head for other in intruders], results[-1])
        elif len(hosts) == 1 and len(results) == len(turn.calls) > 1 and results[-1].at < turn.head.at:
            why = f"This message comes after the results of its calls, {where(results)}."
            yield Problem(turn.head.at, "late_calls", why, f"Move it to right before messages[{results[0].at}].")
        else:
            yield _displaced_results(turn, results)


def _turns_between(turns: list[Turn], number: int, hosts: set[Turn]) -> list[Turn]:
    """The turns from a call to the last of its results. Empty if other calls come first."""
    unseen = set(hosts)
    for later in range(number + 1, len(turns)):
        if turns[later].calls:
            break
        unseen.discard(turns[later])
        if not unseen:
            return turns[number + 1 : later + 1]
    return []


def _intruders(turn: Turn, intruders: list[Entry], last_result: Entry) -> Problem:
    first = intruders[0]
    why = f"This message stands between the calls in messages[{turn.head.at}] and their results."
    why, repair = why + same_for(intruders), _move(intruders, last_result)
    if first.flaw:
        why, repair = f"{first.flaw.why} {why}", f"{first.flaw.repair} {repair}"
    return Problem(first.at, "intruder", why, repair)


def _displaced_results(turn: Turn, results: list[Entry]) -> Problem:
    first = results[0]
    why = f"This result does not directly follow its call, {quoted(id_of(first))} in messages[{turn.head.at}]."
    return Problem(first.at, "displaced_result", why + same_for(results), _move(results, turn.head))


def _move(entries: list[Entry], anchor: Entry) -> str:
    return f"Move {where(entries) if len(entries) > 1 else 'it'} to right after messages[{anchor.at}]."

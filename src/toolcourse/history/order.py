"""Causes that lie in the order: every call has its result, but they are not together."""

from bisect import bisect_left
from collections.abc import Iterator

from .message_rules import is_blank
from .pairing import Turn, id_of
from .problem import Problem, places, quoted
from .shapes import Entry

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
        if partner := _swapped_with(turn, displaced):
            if results[0].at < partner.at:
                yield _swapped(results[0], partner)
        elif between and (not replies or len(intruders) <= len(results)):
            yield from _intruder_problems(turn, intruders, results[-1])
        elif len(hosts) == 1 and len(results) == len(turn.calls) > 1 and results[-1].at < turn.head.at:
            why = f"These calls come after their results, {places([result.at for result in results])}."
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


def _swapped_with(turn: Turn, displaced: Displaced) -> Entry | None:
    """The result that stands in this turn in place of its own, if the two have changed places."""
    if len(displaced[turn]) == 1:
        theirs = displaced.get(displaced[turn][0][1], [])
        if len(theirs) == 1 and theirs[0][1] is turn:
            return theirs[0][0]
    return None


def _swapped(first: Entry, second: Entry) -> Problem:
    why = f"This result and messages[{second.at}] each carry the id of the call that the other follows."
    repair = (
        f"Swap its `tool_call_id` with that of messages[{second.at}]. "
        "If each content does belong to its id, swap the two messages instead."
    )
    return Problem(first.at, "swapped_ids", why, repair)


def _intruder_problems(turn: Turn, intruders: list[Turn], last_result: Entry) -> Iterator[Problem]:
    runs: list[list[Entry]] = []  # neighbours came in together
    for head in (intruder.head for intruder in intruders):
        if runs and head.at <= runs[-1][-1].at + 1:
            runs[-1].append(head)
        else:
            runs.append([head])
    for first, *others in runs:
        why = f"This message stands between the calls in messages[{turn.head.at}] and their results."
        what = "it"
        if others:
            why += f" The same goes for {places([other.at for other in others])}."
            what = places([entry.at for entry in (first, *others)])
        repair = f"Move {what} to right after messages[{last_result.at}]."
        if first.flaw:
            why, repair = f"{first.flaw.why} {why}", f"{first.flaw.repair} {repair}"
        yield Problem(first.at, "intruder", why, repair)


def _displaced_results(turn: Turn, results: list[Entry]) -> Problem:
    first, *others = results
    how = "comes before" if first.at < turn.head.at else "is cut off from"
    why = f"This result {how} its call, {quoted(id_of(first))} in messages[{turn.head.at}]."
    what = "it"
    if others:
        why += f" More of that message's results are out of place: {places([other.at for other in others])}."
        what = places([result.at for result in results])
    return Problem(first.at, "displaced_result", why, f"Move {what} to right after messages[{turn.head.at}].")

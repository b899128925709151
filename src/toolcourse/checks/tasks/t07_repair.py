from itertools import product
from typing import Any

import openai

from ..registry import task
from .support.messages import answer, asking, result, user
from .support.trying import call, error_in, parsed


@task("07.force_once", hints=[
    "The table in lesson 07 shows the form that names a tool.",
    'From the second round on, return "auto", or the model can never answer.',
])  # fmt: skip
def force_once(work: Any) -> None:
    for name in ("get_time", "search"):
        named = {"type": "function", "function": {"name": name}}
        only_allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [named]}}
        tried = call(work, name, 1, cause="Rounds count from 1. In that one, use the form that names a tool.")
        tried.require(tried.value in (named, only_allowed), repr(named))
        for number in (2, 3, 9):
            tried = call(work, name, number, cause="After the first round the model must be free to call or to answer.")
            is_left_out = tried.value is None or isinstance(tried.value, openai.Omit | openai.NotGiven)
            tried.require(tried.value == "auto" or is_left_out, "'auto'")


def _turn(length: int, number: int) -> list[dict[str, Any]]:
    """A turn of 1, 2, 4 or 5 messages. Every turn asks the same question, as users do."""
    ids = [f"{number}{letter}" for letter in "ab"[: max(length - 3, 0)]]
    middle = [asking(*ids), *map(result, ids)] if ids else []
    return [user("When?"), *middle, answer(f"Answer {number}.")][:length]


@task("07.trim", hints=[
    "Print the roles that it keeps for each limit from 1 to 8. When does a tool message come first?",
    "After slicing, drop messages from the front until the first is a user message.",
    "If no user message is left, fall back on everything from the last user message on.",
])  # fmt: skip
def trim(work: Any) -> None:
    for lengths in ((5, 2, 4), (2, 5, 2), (4, 2, 2, 1), (5,)):
        turns = [_turn(length, number) for number, length in enumerate(lengths)]
        history = [message for turn in turns for message in turn]
        for limit in range(len(history) + 1, 0, -1):
            dropped = next(n for n in range(len(turns)) if sum(lengths[n:]) <= limit or n == len(turns) - 1)
            due = history[sum(lengths[:dropped]) :]
            if len(due) > limit:
                cause = "The last turn is kept whole, even past the limit."
            else:
                cause = "Keep as many whole turns as fit, from the end, with no gap. A turn starts at a user message."
            about = f"the turns have {', '.join(map(str, lengths))} messages, and the limit is {limit}"
            tried = call(work, history, limit, about=about, cause=cause)
            got = tried.gives_list(dict, "a list of messages")
            tried.require(got == due, f"the last {len(due)} messages: {_outline(due)}", actual=_outline(got))


def _outline(messages: list[dict[str, Any]]) -> str:
    def one(message: dict[str, Any]) -> str:
        if message.get("role") == "tool":
            content = parsed(message.get("content"))
            if content is None:
                return (
                    f"result({message.get('tool_call_id')}) whose content is not JSON text: {message.get('content')!r}"
                )
            return f"{'error' if error_in(content) else 'result'}({message.get('tool_call_id')})"
        ids = " ".join(str(made.get("id")) for made in message.get("tool_calls") or [])
        return f"calls({ids})" if ids else str(message.get("role"))

    return ", ".join(map(one, messages))


def _lost(call_id: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call_id, "content": '{"error": "..."}'}


def _by_round(messages: list[dict[str, Any]]) -> list[Any]:
    """What two repairs must share. A round's results may come in any order, and an error in any words."""
    rounds: list[Any] = [(None, [])]
    for message in messages:
        if message.get("role") != "tool":
            rounds.append((message, []))
        elif error_in(parsed(message.get("content"))):
            rounds[-1][1].append(_lost(str(message.get("tool_call_id"))))
        else:
            rounds[-1][1].append(message)
    return [(message, sorted(results, key=lambda one: str(one.get("tool_call_id")))) for message, results in rounds]


ASK, SYSTEM = user("When?"), {"role": "system", "content": "Be brief."}
A, B, BOTH = result("a"), result("b", "13:00"), asking("a", "b", reasoning_content="Hm.")
# A piece of history, its repair, and the likeliest reason for getting it wrong.
PIECES = [
    ([asking("a"), A], [asking("a"), A], "A valid history should come back as it is."),
    ([answer(), ASK], [answer(), ASK], "A plain answer has no `tool_calls`. Keep it."),
    ([BOTH, B, A], [BOTH, B, A], "Results may come in any order, and a message keeps all its fields."),
    ([ASK, result("x")], [ASK], "Drop a result that no call is waiting for."),
    ([BOTH, A, ASK], [BOTH, A, _lost("b"), ASK], 'Add a result before the next message, and use json.dumps for its content.'),
    ([BOTH], [BOTH, _lost("a"), _lost("b")], "Calls can still be waiting after the last message."),
    ([asking("a"), A, A], [asking("a"), A], "A call stops waiting once it has a result."),
    ([asking("a"), A, result("a", "13:00")], [asking("a"), A], "A call stops waiting at its first result."),
    ([answer(""), ASK], [answer(""), ASK], "Keep every message that is not a result, even an empty one."),
    ([asking("a"), SYSTEM, A], [asking("a"), _lost("a"), SYSTEM], "A system message ends the wait too."),
    ([BOTH, A, result("x"), B], [BOTH, A, B], "A stray result doesn't end the round."),
    ([asking("a"), ASK, A], [asking("a"), _lost("a"), ASK], "After any other message, a call is no longer waiting."),
]  # fmt: skip


@task("07.repair", hints=[
    "Walk through the messages and build a new list. Keep a list of the ids that are still waiting for a result.",
    "A tool message is kept only if its id is waiting. Before any other message, add an error result for each waiting id.",
    "Do that once more after the loop, for calls at the very end.",
])  # fmt: skip
def repair(work: Any) -> None:
    cases = [([ASK, *broken], [ASK, *mended], cause) for broken, mended, cause in PIECES]
    cases.append(([SYSTEM, ASK], [SYSTEM, ASK], "Keep every message that is not a result, whatever its role."))
    cases.append(([A, ASK], [ASK], "A history can start with a stray result."))
    for first, second in product(PIECES, repeat=2):
        cause = (
            "Pair calls with results round by round, since an id may be used again. Close a round at any other message."
        )
        cases.append(([ASK, *first[0], *second[0]], [ASK, *first[1], *second[1]], cause))
    for history, due, cause in cases:
        tried = call(work, history, about=_outline(history), cause=cause)
        got = tried.gives_list(dict, "a list of messages")
        actual = got if _outline(got) == _outline(due) else _outline(got)
        tried.require(_by_round(got) == _by_round(due), f"{_outline(due)}, with what is kept unchanged", actual=actual)

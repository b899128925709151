import copy
from functools import partial
from typing import Any

from ...history import diagnose
from ..marking import attempt, expect, require, task
from .support import asking, parsed, require_error, result, user


@task("07.force_once", hints=[
    "The table in lesson 07 shows the form that names a tool.",
    'From the second round on, return "auto", or the model can never answer.',
])  # fmt: skip
def force_once(work: Any) -> None:
    for name, number in (("get_time", 1), ("search", 1), ("search", 2), ("get_time", 5)):
        when = f"choice_for({name!r}, {number})"
        expected = {"type": "function", "function": {"name": name}} if number == 1 else "auto"
        cause = (
            "The name is nested under `function`." if number == 1 else "A model that is always forced can never answer."
        )
        expect(attempt(partial(work, name, number), when=when, cause=cause), expected, when=when, cause=cause)


@task("07.trim", hints=[
    "Print the roles that it keeps for each limit from 1 to 8. When does a tool message come first?",
    "After slicing, drop messages from the front until the first is a user message.",
    "If no user message is left, fall back on everything from the last user message on.",
])  # fmt: skip
def trim(work: Any) -> None:
    done = {"role": "assistant", "content": "Noon."}
    history = [
        user("1"),
        asking("a", "b"),
        result("a"),
        result("b"),
        done,
        user("2"),
        done,
        user("3"),
        asking("c"),
        result("c"),
    ]
    for limit, start in ((5, 5), (8, 5), (4, 7), (3, 7), (10, 0), (50, 0), (2, 7), (1, 7)):
        when = f"limit={limit}, and the roles are {' '.join(message['role'] for message in history)}"
        cause = (
            "The last turn is kept whole, even past the limit."
            if limit < 3
            else "Keep as many whole turns as fit. A turn starts at a user message."
        )
        got = attempt(partial(work, copy.deepcopy(history), limit), when=when, cause=cause)
        roles = [message["role"] for message in got] if isinstance(got, list) else got
        require(
            got == history[start:],
            when=when,
            expected=str([m["role"] for m in history[start:]]),
            actual=roles,
            cause=cause,
        )


@task("07.repair", hints=[
    "Walk through the messages and build a new list. Keep a list of the ids that are still waiting for a result.",
    "A tool message is kept only if its id is waiting. Before any other message, add an error result for each waiting id.",
    "Do that once more after the loop, for calls at the very end.",
])  # fmt: skip
def repair(work: Any) -> None:
    ask = user("?")
    for what, history, shape, cause in (
        (
            "a valid history",
            [ask, asking("a"), result("a")],
            "user assistant a",
            "A valid history should come back as it is.",
        ),
        (
            "a result with no call",
            [ask, result("x"), ask],
            "user user",
            "Drop a result that no open call is waiting for.",
        ),
        (
            "one of two calls unanswered",
            [ask, asking("a", "b"), result("a"), ask],
            "user assistant a b user",
            "Add the missing result before the next message.",
        ),
        (
            "a call at the very end",
            [ask, asking("c")],
            "user assistant c",
            "Calls can still be waiting after the last message.",
        ),
        (
            "two results for one call",
            [ask, asking("a"), result("a"), result("a")],
            "user assistant a",
            "A call stops waiting once it has a result.",
        ),
        (
            "an id used again in a later turn",
            [ask, asking("a"), result("a"), asking("a"), ask],
            "user assistant a assistant a user",
            "Pair ids turn by turn.",
        ),
    ):
        got = attempt(partial(work, copy.deepcopy(history)), when=what, cause=cause)
        require(
            isinstance(got, list), when=what, expected="a list of messages", actual=got, cause="Return the new history."
        )
        expect(sorted(m.get("tool_call_id", m["role"]) for m in got), sorted(shape.split()), when=what, cause=cause)
        require(not diagnose(got), when=what, expected="a valid history", actual=str(diagnose(got)), cause=cause)
        real = sum(message == result("a") for message in got)
        expect(
            real,
            int(result("a") in history),
            when=f"counting the real results in {what}",
            cause="Keep each real result once, and invent none.",
        )
        for added in (message for message in got if message not in history):
            require_error(parsed(added["content"]), when=what, cause="An added result must say that it is an error.")

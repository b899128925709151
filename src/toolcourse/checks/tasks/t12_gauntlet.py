from functools import partial
from typing import Any

import httpx

from ...practice.script import tool_call
from ..gauntlet import gauntlet
from ..gauntlet.cases import LESSONS
from ..marking import attempt, expect, require, task
from .support import ANSWER, TOOLS, converse, require_error, user


@task("12.round_limit", hints=[
    "The function takes max_rounds. Where does it use it?",
    "Replace `while True` with a for loop over range(max_rounds), and return None after it.",
])  # fmt: skip
def round_limit(work: Any) -> None:
    call, functions = tool_call("get_pypi_info", {"package": "six"}), {"get_pypi_info": lambda package: "1.0"}

    def drive(limit: int, client: Any) -> Any:
        return work(client, "practice", [user("Which?")], TOOLS, functions, limit)

    for limit, replies, expected in ((3, [call], None), (6, [call], None), (2, [call, {"content": ANSWER}], ANSWER)):
        when = f"max_rounds={limit} and the model " + ("answers in round 2" if expected else "never stops")
        cause = "Make at most max_rounds requests, and return None if none of them brings an answer."
        done = converse(partial(drive, limit), replies, when=when, cause=cause, repeat=True)
        expect(
            (len(done.requests), done.returned),
            (limit, expected),
            when=when + " (requests, and what is returned)",
            cause=cause,
        )


@task("12.safe_error", hints=[
    "Use isinstance, which also catches subclasses such as ConnectionResetError.",
    "Write a fixed sentence for each category. Nothing from the exception's text should be in it.",
])  # fmt: skip
def safe_error(work: Any) -> None:
    secret = "token=sk-9911 at 10.0.0.7"
    for error, category in (
        (PermissionError(secret), "permission_denied"),
        (ConnectionResetError(secret), "upstream_unavailable"),
        (TimeoutError(secret), "upstream_unavailable"),
        (httpx.ConnectError(secret), "upstream_unavailable"),
        (KeyError(secret), "tool_failed"),
        (FileNotFoundError(secret), "tool_failed"),
    ):
        when = f"the tool raises {type(error).__name__}"
        got = attempt(partial(work, error), when=when, cause="Return a dict for any exception.")
        require_error(got, when=when, cause="Return a dict with `error` and `category`.")
        expect(
            got.get("category"),
            category,
            when=when,
            cause="Use isinstance with the classes in the table, so that subclasses count.",
        )
        require(
            "sk-9911" not in str(got) and "10.0.0.7" not in str(got),
            when=when,
            expected="nothing of the exception's text",
            actual=got,
            cause="Use a fixed sentence.",
        )


@task("12.gauntlet", seconds=45, hints=[
    "Work in stages, and run gauntlet(my_loop) after each. Start with lesson 12's loop, on plain dicts: response.to_dict().",
    "Before storing a reply, mend each call: a unique id, the type, and arguments that parse as an object, or else '{}'.",
    "Decide whether a call may run from its arguments as they came. Once mended, broken ones look like '{}'.",
    "For a stream, a fragment with an id that you haven't seen starts a new call. Any other belongs to the newest call with its index.",
])  # fmt: skip
def whole_gauntlet(work: Any) -> str:
    card = gauntlet(work)
    if not card.trials:
        raise NotImplementedError
    for first in card.failures[:1]:
        cause = f"{first.fault} See {LESSONS[first.case.lesson]}."
        require(
            False,
            when=f"the first failed case: {first.case.name}",
            expected="every case passed",
            actual=card,
            cause=cause,
        )
    return repr(card)

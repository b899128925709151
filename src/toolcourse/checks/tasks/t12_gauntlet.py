from functools import partial
from typing import Any

import httpx

from ...practice.script import tool_call
from ..gauntlet import gauntlet
from ..gauntlet.case import LESSONS
from ..registry import task
from ..requiring import Shortfall
from .support.loops import ANSWER, QUESTION, converse
from .support.messages import user
from .support.trying import call, parsed


@task("12.round_limit", hints=[
    "The function takes max_rounds. Where does it use it?",
    "Replace `while True` with a for loop over range(max_rounds), and return None after it.",
])  # fmt: skip
def round_limit(work: Any) -> None:
    calls = [tool_call("get_pypi_info", {"package": package}) for package in ("six", "rich")]
    asks, answers = {"content": "Let me look again.", "tool_calls": calls}, {"content": ANSWER}

    def drive(limit: int, client: Any, model: str, tools: list[Any]) -> Any:
        return work(client, model, [user(QUESTION)], tools, {"get_pypi_info": lambda package: {"of": package}}, limit)

    for limit, answers_in in ((3, None), (1, None), (7, None), (5, 2), (3, 3), (1, 1)):
        if answers_in:
            when = f"max_rounds={limit}, and the model answers in round {answers_in}"
            cause = "Answer every call, and return the answer when it comes, even in the last round allowed."
            replies, requests, due = [asks] * (answers_in - 1) + [answers], answers_in, ANSWER
        else:
            when = f"max_rounds={limit}, and the model asks for two calls in every round"
            cause = "Make at most max_rounds requests, and return None if none of them brings an answer."
            replies, requests, due = [asks], limit, None
        done = converse(partial(drive, limit), replies, when=when, cause=cause, repeat=True)
        done.require(len(done.requests) == requests, f"{requests} request(s)", actual=len(done.requests))
        done.gives(due)
        if requests > 1:
            sent = done.result_of(calls[1])
            done.require(parsed(sent) == {"of": "rich"}, "each call's result", actual=sent, cause="Use run_call.")


class KeyExpired(PermissionError):
    pass


@task("12.safe_error", hints=[
    "Use isinstance, which also catches subclasses such as ConnectionResetError.",
    "Write a fixed sentence for each category. Nothing from the exception's text should be in it.",
])  # fmt: skip
def safe_error(work: Any) -> None:
    secrets = ["hunter2", "sk-9911", "10.0.0.7"]
    text = "{} was refused, key={} at {}".format(*secrets)
    request = httpx.Request("GET", f"http://{secrets[2]}/")
    for error, category in (
        (PermissionError(text), "permission_denied"),
        (KeyExpired(text), "permission_denied"),
        (ConnectionResetError(text), "upstream_unavailable"),
        (TimeoutError(text), "upstream_unavailable"),
        (httpx.ConnectError(text), "upstream_unavailable"),
        (httpx.HTTPStatusError(text, request=request, response=httpx.Response(503)), "upstream_unavailable"),
        (KeyError(text), "tool_failed"),
        (RuntimeError(text), "tool_failed"),
        (FileNotFoundError(text), "tool_failed"),
    ):
        tried = call(work, error, cause="Return a dict for any exception.")
        said = tried.gives_error()
        cause = "Use isinstance with exactly the table's classes. Subclasses count, and any other OSError doesn't."
        tried.require(tried.value.get("category") == category, f"the category {category!r}", cause=cause)
        tried.require(tried.value["error"] != category, "a sentence under `error`", cause="The model reads it.")
        leaks = any(secret in said for secret in secrets)
        tried.require(not leaks, "nothing of the exception's text", cause="Use a fixed sentence.")


@task("12.gauntlet", seconds=90, hints=[
    "Work in stages, and run gauntlet(my_loop) after each. Start with lesson 12's loop, on plain dicts: response.to_dict().",
    "Before storing a reply, mend each call: a unique id, the type, and arguments that parse as an object, or else '{}'.",
    "Decide whether a call may run from its arguments as they came. Once mended, broken ones look like '{}'.",
    "In a stream, a fragment starts a new call if it has a name, and an id or index that you haven't seen. Any other "
    "belongs to the newest call with its index.",
    "For a tool with a `key`, look through `messages` for its earlier calls. Pair each with its result, round by round.",
])  # fmt: skip
def whole_gauntlet(work: Any) -> str:
    card = gauntlet(work)
    if not card.trials:
        raise NotImplementedError
    if card.failures:
        first = card.failures[0]
        details = {"When": f"the first failed case: {first.case.name}", "Expected": "every case passed"}
        details |= {"Actual": repr(card), "Likely cause": f"{first.fault} See {LESSONS[first.case.lesson]}."}
        raise Shortfall(details | first.evidence)
    return repr(card)

import contextlib
from functools import partial
from typing import Any

import httpx

from ...practice.samples import OUTAGE, catalogue
from ...practice.script import tool_call
from ..marking import attempt, expect, require, task
from .support import ANSWER, TOOLS, converse, error_in, parsed, require_error, user


@task("03.not_found", hints=[
    'Run pypi.get("/httpxx/json").status_code.',
    "Test for that one status before raise_for_status(), and return a dict with the key `error`.",
    "Put the package's name in the text, so that the model knows which call failed.",
])  # fmt: skip
def not_found(work: Any) -> None:
    for package in ("httpxx", "reqeusts"):
        when, cause = f"get_pypi_info({package!r})", "A 404 should become an error result."
        text = require_error(attempt(partial(work, package), when=when, cause=cause), when=when, cause=cause)
        require(
            package in text,
            when=when,
            expected="an error that names the package",
            actual=text,
            cause="Use the argument in the text.",
        )
    when, cause = "get_pypi_info('rich')", "A package that exists should still be looked up."
    got = attempt(partial(work, "rich"), when=when, cause=cause)
    expect(
        got.get("version") if isinstance(got, dict) else got,
        catalogue()["packages"]["rich"]["version"],
        when=when,
        cause=cause,
    )
    with contextlib.suppress(httpx.HTTPError):  # raising is right for an outage
        outage = work(OUTAGE)
        differs = error_in(outage) not in ("", error_in(work("httpxx")).replace("httpxx", OUTAGE))
        cause = "Only a 404 means that there is no such package."
        require(
            differs,
            when="the index answers 503",
            expected="an exception, or another error than for a 404",
            actual=outage,
            cause=cause,
        )


@task("03.error_reaches_model", hints=[
    "What does the history look like after `continue`?",
    "Every call needs a tool message, even one that failed. Set `result` in the except block, and let the append happen.",
    "Send type(error).__name__, not the exception's text.",
])  # fmt: skip
def error_reaches_model(work: Any) -> None:
    def lookup(package: str) -> dict[str, str]:
        if package == "down":
            raise ConnectionError("refused, with token=sk-4242")
        return {"version": "8.1"}

    when = "one of two calls raises ConnectionError"
    replies = [[tool_call("get_pypi_info", {"package": package}) for package in ("down", "click")], {"content": ANSWER}]
    done = converse(
        lambda client: work(client, "practice", [user("Which?")], TOOLS, {"get_pypi_info": lookup}),
        replies,
        when=when,
        cause="The failed call got no result.",
    )
    expect(done.returned, ANSWER, when=when, cause="The loop should go on to the model's answer.")
    failed, worked = (message["content"] for message in done.results)
    require_error(parsed(failed) or failed, when=when, cause="The model must be told that the call failed.")
    require(
        "sk-4242" not in failed,
        when=when,
        expected="no secret in the result",
        actual=failed,
        cause="The exception's text was sent.",
    )
    expect(parsed(worked), {"version": "8.1"}, when=when, cause="The other call should still run.")


@task("03.lookalike", hints=[
    "difflib.get_close_matches(word, candidates, n=1, cutoff=0.8) returns a list of at most one name.",
    "Compare in lower case, and deal first with a name that is itself in the list.",
])  # fmt: skip
def lookalike(work: Any) -> None:
    known = ["httpx", "requests", "numpy", "pandas", "flask"]
    for name, among, expected, cause in (
        ("httpxx", known, "httpx", "Return the well-known name itself, as a string."),
        ("reqests", known, "requests", "It must work for any near miss, not only httpxx."),
        ("djangoo", ["django", "rich"], "django", "Use the list that you are given."),
        ("httpx", known, None, "A well-known name is not a lookalike of itself."),
        ("NumPy", known, None, "Case makes no difference to a package's name."),
        ("sqlalchemy", known, None, "A name that resembles none of them should give None."),
    ):
        when = f"lookalike({name!r}, {among})"
        expect(attempt(partial(work, name, among), when=when, cause=cause), expected, when=when, cause=cause)

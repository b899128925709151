import contextlib
import re
from functools import partial
from typing import Any

import httpx
from openai.types.chat import ChatCompletionMessage

from ...examples import PYPI_TOOL
from ...practice import samples
from ...practice.script import tool_call
from ..marking import attempt, expect, require, task
from .support import error_in, parsed, require_error, require_tool, stand_in_calls


@task("04.stars", hints=[
    'Start with github.get(f"/repos/{repo}", follow_redirects=True), and read `full_name` and `stargazers_count`.',
    "Before the request, check the name with re.fullmatch: letters, digits, `_`, `.` and `-`, with one slash. Beware of `..`.",
    'The limit is reached when the status is 403 or 429 and response.headers.get("x-ratelimit-remaining") is "0".',
])  # fmt: skip
def stars(work: Any) -> None:
    for repo, cause in (
        ("encode/httpx", "Return `full_name` as repo and `stargazers_count` as stars."),
        ("scikit-learn/scikit-learn", "Use the argument. A name may hold a hyphen."),
        ("python/typing_extensions", "A name may hold an underscore."),
        ("kennethreitz/requests", "This one was renamed. Follow the redirect, and report `full_name`."),
    ):
        when, now = f"get_github_stars({repo!r})", samples.RENAMED.get(repo, repo)
        expect(
            attempt(partial(work, repo), when=when, cause=cause),
            {"repo": now, "stars": samples.made_up_stars(now)},
            when=when,
            cause=cause,
        )

    def error_for(repo: str, cause: str) -> str:
        when = f"get_github_stars({repo!r})"
        return require_error(attempt(partial(work, repo), when=when, cause=cause), when=when, cause=cause)

    with contextlib.suppress(httpx.HTTPError):  # raising is fine here
        told = error_in(work(samples.BLOCKED))
        require(
            told and "limit" not in told.lower(),
            when="GitHub answers 403 with requests still remaining",
            expected="an exception, or another error",
            actual=told,
            cause="Not every 403 is the rate limit. Read the header.",
        )
    error_for("nobody/nothing", "A 404 should become an error result.")
    for repo, status in samples.RATE_LIMITED.items():
        cause = f"GitHub answered {status} with x-ratelimit-remaining: 0. Tell the model that the limit was reached."
        text = error_for(repo, cause)
        require(
            re.search("limit", text.replace(repo, ""), re.I),
            when=f"get_github_stars({repo!r})",
            expected='an error with the word "limit"',
            actual=text,
            cause=cause,
        )
    for repo in (
        "httpx",
        "encode/",
        "encode/httpx/issues",
        "encode/httpx?x=1",
        "https://github.com/encode/httpx",
        "../user",
        "encode/..",
    ):
        samples.requested.clear()
        cause = "Check that it is owner/name before it goes into the URL. In a URL, `..` means one level up."
        error_for(repo, cause)
        require(
            not samples.requested,
            when=f"get_github_stars({repo!r})",
            expected="no request",
            actual=list(samples.requested),
            cause=cause,
        )


@task("04.description", takes=dict, hints=[
    "Copy the shape of PYPI_TOOL. The name is get_github_stars, and the parameter is repo.",
    'Use the word "stars" in the description, and "owner/name" with an example in the parameter\'s.',
])  # fmt: skip
def description(tool: dict[str, Any]) -> None:
    require_tool(tool, "get_github_stars", "repo")
    about = tool["function"]["parameters"]["properties"]["repo"]["description"]
    require(
        re.search(r"\w/\w", about),
        when="reading the description",
        expected="the format owner/name",
        actual=about,
        cause="A model can't guess the format.",
    )
    question = "What is the latest version of flask, and how many stars does pallets/flask have?"
    wanted = {"get_pypi_info": {"package": "flask"}, "get_github_stars": {"repo": "pallets/flask"}}
    cause = "The description should be about stars, and leave versions to the other tool."
    expect(
        dict(stand_in_calls(question, PYPI_TOOL, tool)), wanted, when=f"the stand-in is asked: {question}", cause=cause
    )


@task("04.every_call", hints=[
    "Try it on a message with two calls. How many tool messages come back?",
    "Look at the indentation of the line that appends.",
])  # fmt: skip
def every_call(work: Any) -> None:
    for numbers in ([3], [5, 6], [7, 8, 9]):
        calls = [tool_call("double", {"number": number}) for number in numbers]
        message = ChatCompletionMessage.model_validate({"role": "assistant", "tool_calls": calls})
        when, cause = (
            f"the message has {len(calls)} call(s)",
            "Each call needs its own tool message, with its own id and result.",
        )
        got = attempt(partial(work, message, {"double": lambda number: 2 * number}), when=when, cause=cause)
        require(isinstance(got, list), when=when, expected="a list of tool messages", actual=got, cause=cause)
        pairs = sorted((one["tool_call_id"], parsed(one["content"])) for one in got)
        expect(
            pairs,
            sorted((call["id"], 2 * number) for call, number in zip(calls, numbers, strict=True)),
            when=when,
            cause=cause,
        )

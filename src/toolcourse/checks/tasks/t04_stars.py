import json
import re
from typing import Any

from openai.types.chat import ChatCompletionMessage

from ...practice import samples
from ...practice.script import tool_call
from ..registry import task
from ..requiring import attempt, require
from .support.schemas import require_tool, require_verdict
from .support.services import look_up, own_words
from .support.trying import Tried, call, error_if_it_returns, error_in, parsed

NOT_REPOSITORIES = (
    "httpx", "", "encode/", "/httpx", "encode/httpx/issues", "encode/httpx?x=1", "encode/httpx#readme",
    "encode/two words", "two words/httpx", "https://github.com/encode/httpx", "../user", "encode/..",
)  # fmt: skip


@task("04.stars", hints=[
    'Start with github.get(f"/repos/{repo}", follow_redirects=True), and read `full_name` and `stargazers_count`.',
    "Before the request, check the name with re.fullmatch: letters, digits, `_`, `.` and `-`, with one slash. Beware of `..`.",
    'The limit is reached when the status is 403 or 429 and response.headers.get("x-ratelimit-remaining") is "0".',
])  # fmt: skip
def stars(work: Any) -> None:
    for repo, now, cause in (
        ("encode/httpx", "encode/httpx", "Return `full_name` as repo and `stargazers_count` as stars."),
        ("scikit-learn/scikit-learn", "scikit-learn/scikit-learn", "Use the argument. A name may hold a hyphen."),
        ("python/typing_extensions", "python/typing_extensions", "A name may hold an underscore."),
        (
            samples.LAST_REQUEST,
            samples.LAST_REQUEST,
            "The hour's last request works, with 0 remaining. Read the status too.",
        ),
        ("kennethreitz/requests", "psf/requests", "This one was renamed. Follow the redirect, and report `full_name`."),
    ):
        tried = look_up(work, repo, client="github", cause=cause)
        tried.gives_fields({"repo": now, "stars": samples.made_up_stars(now)})

    limit_words = set()
    for repo, status in samples.RATE_LIMITED.items():
        cause = f'GitHub answered {status} with x-ratelimit-remaining at "0". A header is text, so it never equals 0.'
        tried = look_up(work, repo, client="github", cause=cause)
        tried.require("limit" in tried.gives_error().replace(repo, "").lower(), 'an error with the word "limit"')
        limit_words.add(own_words(error_in(tried.value), repo))

    others = {
        repo: look_up(work, repo, client="github", cause="A 404 should become an error result.")
        for repo in ("nobody/nothing", "No_body-2.0/.Web3.js")
    }
    for repo, about in (
        (samples.BLOCKED, "GitHub answers 403, with requests still remaining"),
        (f"sample/{samples.OUTAGE}", "GitHub answers 503"),
    ):
        if returned := error_if_it_returns(work, repo, about=about):
            others[repo] = returned
    for repo, tried in others.items():
        words = own_words(tried.gives_error(), repo)
        cause = "It is the limit only if the status is 403 or 429, and the header says that nothing remains."
        tried.require(not ("limit" in words and words in limit_words), "another error than the limit's", cause=cause)

    for repo in NOT_REPOSITORIES:
        samples.requested.clear()
        cause = "Check that all of it is owner/name before it goes into the URL. In a URL, `..` means one level up."
        tried = call(work, repo, cause=cause)
        tried.gives_error()
        tried.require(not samples.requested, "no request", actual=list(samples.requested))
    # An error and a lookup of the stripped name are both fine, as long as it doesn't raise.
    call(work, "encode/httpx\n", cause="In a regular expression, `$` lets a final newline through. Use re.fullmatch.")


@task("04.description", takes=dict, hints=[
    "Copy the shape of PYPI_TOOL. The name is get_github_stars, and the parameter is repo.",
    "In the parameter's description, show the format, owner/name, and give an example.",
])  # fmt: skip
def description(tool: dict[str, Any]) -> str:
    field = require_tool(tool, "get_github_stars", "repo")
    for repo in ("encode/httpx", "scikit-learn/scikit-learn"):
        require_verdict(
            tool["function"]["parameters"],
            {"repo": repo},
            True,
            cause="This is a valid name, and the schema refuses it.",
        )
    told = json.dumps([tool["function"]["description"], field], ensure_ascii=False)
    require(
        re.search(r"[/／]|slash", re.sub(r"https?://[!-~]+|and/or", "", told)),
        when="reading the `description` of repo",
        expected="the format, with its slash, such as owner/name",
        actual=field["description"],
        cause="A model can't guess the format, and the function refuses a URL.",
    )
    return "The shape is right. Only a model can judge the wording, so try it on one."


@task("04.every_call", hints=[
    "Try it on a message with two calls. How many tool messages come back?",
    "Look at the indentation of the line that appends.",
])  # fmt: skip
def every_call(work: Any) -> None:
    ran: list[int] = []

    def double(number: int) -> int:
        ran.append(number)
        return 2 * number

    def answers(message: Any, when: str) -> Tried:
        cause = "Each call needs its own tool message, with its own id and result."
        return Tried(when, cause, attempt(lambda: work(message, {"double": double}), when=when, cause=cause))

    for numbers in ([3], [5, 6], [7, 8, 7, 9]):
        calls = [tool_call("double", {"number": n}) | {"id": f"call_{at}"} for at, n in enumerate(numbers, start=1)]
        message = ChatCompletionMessage.model_validate({"role": "assistant", "tool_calls": calls})
        ran.clear()
        tried = answers(message, "the message asks for " + ", ".join(f"double(number={n})" for n in numbers))
        got = tried.gives_list(dict, "a list of tool messages")
        seen = [(one.get("role"), one.get("tool_call_id"), parsed(one.get("content"))) for one in got]
        due = [("tool", one["id"], 2 * number) for one, number in zip(calls, numbers, strict=True)]
        tried.require(sorted(seen, key=repr) == due, f"as (role, id, result): {due}", actual=seen)
        tried.require(len(ran) <= len(numbers), "that each call runs once", actual=ran, cause="A call is run twice.")

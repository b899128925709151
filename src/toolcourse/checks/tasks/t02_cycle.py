import json
from functools import partial
from typing import Any

from ...practice.script import tool_call
from ..marking import attempt, expect, require, task
from .support import ANSWER, TOOLS, converse, parsed, require_error


@task("02.result_message", hints=[
    "Step 4 of the lesson builds this message. It has three keys.",
    "The content must be a string: json.dumps(result, ensure_ascii=False).",
])  # fmt: skip
def result_message(work: Any) -> None:
    for call_id, value in (("call_7", {"ok": True, "left": None}), ("x9", ["多云", 18])):
        when = f"result_message({call_id!r}, {value})"
        got = attempt(partial(work, call_id, value), when=when, cause="Return a dict.")
        require(isinstance(got, dict), when=when, expected="a dict", actual=got, cause="Return the message.")
        expect(
            (got.get("role"), got.get("tool_call_id")),
            ("tool", call_id),
            when=when,
            cause="`role` or `tool_call_id` is wrong.",
        )
        text = got.get("content")
        require(
            parsed(text) == value,
            when=when,
            expected="the result as JSON text",
            actual=text,
            cause="Use json.dumps; str() doesn't write JSON.",
        )
        require(
            "\\u" not in text, when=when, expected="readable characters", actual=text, cause="Pass ensure_ascii=False."
        )


@task("02.parse", hints=[
    "Try the arguments '{\"loud\": true}'. Then think about what else a model could write there.",
    "Two things are wrong with one line: what it uses to parse, and where it stands.",
    "Use json.loads, inside the try.",
])  # fmt: skip
def parse(work: Any) -> None:
    ran: list[Any] = []

    def echo(**arguments: Any) -> Any:
        ran.append(arguments)
        return arguments

    for text in ('{"word": "hi"}', '{"loud": true, "note": null}'):
        when, cause = f"the arguments are {text}", "JSON is not Python: it has true, false and null."
        expect(
            attempt(partial(work, "echo", text, {"echo": echo}), when=when, cause=cause),
            json.loads(text),
            when=when,
            cause=cause,
        )
    for text, cause in (
        ('{"word": "hi', "The parsing is outside the try."),
        ('{"word": str(6 * 7)}', "The text was run as Python."),
    ):
        ran.clear()
        when = f"the arguments are {text}"
        require_error(
            attempt(partial(work, "echo", text, {"echo": echo}), when=when, cause=cause), when=when, cause=cause
        )
        expect(ran, [], when=when, cause="The function ran on arguments that are not JSON.")


@task("02.cycle", hints=[
    "Follow the lesson's five steps. Start with messages = [{'role': 'user', 'content': question}].",
    "If the first reply has no tool_calls, return its content at once.",
    "Append the assistant message, then one result_message for each call, and ask again.",
])  # fmt: skip
def cycle(work: Any) -> None:
    functions = {"get_pypi_info": lambda package: {"version": f"{len(package)}.0"}}
    for packages in (["rich"], ["numpy", "pandas"], []):
        when = f"the model asks for {len(packages)} call(s)"
        calls = [tool_call("get_pypi_info", {"package": package}) for package in packages]
        cause = (
            "Put the assistant message back before its results, and answer every call."
            if calls
            else "`tool_calls` can be None."
        )
        answer = f"{ANSWER} ({len(calls)})"
        replies = [calls] * bool(calls) + [{"content": answer}]
        done = converse(
            lambda client: work(client, "practice", "Which?", TOOLS, functions), replies, when=when, cause=cause
        )
        expect(
            done.returned,
            answer,
            when=when,
            cause="Return the `content` of the last reply, using the client that you are given.",
        )
        expect(done.requests[0].get("tools"), TOOLS, when=when, cause="The request doesn't pass `tools`.")
        sent = [parsed(message["content"]) for message in done.results]
        expect(
            sent,
            [{"version": f"{len(p)}.0"} for p in packages],
            when=when,
            cause="Send each function's result as JSON text.",
        )

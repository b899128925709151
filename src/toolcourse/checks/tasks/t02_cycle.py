import json
from typing import Any

from ...practice.script import tool_call
from ..registry import task
from .support.loops import ANSWER, QUESTION, converse
from .support.trying import call, error_in, parsed


@task("02.result_message", hints=[
    "Step 4 of the lesson builds this message. It has three keys.",
    "The content must be a string: json.dumps(result, ensure_ascii=False).",
])  # fmt: skip
def result_message(work: Any) -> None:
    for call_id, value in (("call_7", {"ok": True, "left": None}), ("x9", ["多云", 18]), ("c0", []), ("c1", False)):
        tried = call(work, call_id, value, cause='A result has the role "tool", and the id that you are given.')
        tried.gives_fields({"role": "tool", "tool_call_id": call_id})
        text = tried.value.get("content")
        cause = "Use json.dumps(result); str() doesn't write JSON."
        tried.require(parsed(text) == value, "the result as JSON text in `content`", actual=text, cause=cause)
        tried.require("\\u" not in text, "readable characters", actual=text, cause="Pass ensure_ascii=False.")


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

    def divide(a: int, b: int) -> float:
        return a / b

    functions = {"echo": echo, "divide": divide}
    cause = "Parse the arguments with json.loads, pass them by name with **, and return the function's result as it is."
    call(work, "divide", '{"b": 4, "a": 0}', functions, cause=cause).gives(0)
    for text in ("{}", '{"loud": true, "note": null}', '{"word": "it\'s true"}'):
        cause = "Parse the arguments with json.loads, unchanged. JSON is not Python: it has true, false and null."
        call(work, "echo", text, functions, cause=cause).gives(json.loads(text))
    for name, text, cause in (
        ("echo", '{"word": "hi', "Broken JSON gets an error, and nothing runs. Is the parsing outside the try?"),
        ("echo", '{"word": str(6 * 7)}', "The text was run as Python."),
        ("echo", '["hi"]', "The arguments can be JSON, and still not an object."),
        ("shout", "{}", "A model can name a tool that doesn't exist."),
        ("divide", '{"a": 1}', "A model can leave an argument out."),
        ("divide", '{"a": 1, "b": 0}', "The function itself can raise anything. Catch Exception, as the starter did."),
    ):
        ran.clear()
        tried = call(work, name, text, functions, cause=cause)
        tried.gives_error()
        tried.require(not ran, "that the function does not run", actual=ran)


@task("02.cycle", hints=[
    "Follow the lesson's five steps. Start with messages = [{'role': 'user', 'content': question}].",
    "If the first reply has no tool_calls, return its content at once.",
    "Append the assistant message, then one result_message for each call, and ask again.",
])  # fmt: skip
def cycle(work: Any) -> None:
    versions = {"rich": "15.0", "numpy": "2.4", "pandas": "3.1"}
    functions = {"get_pypi_info": lambda package: {"version": versions[package]}}

    def drive(client: Any, model: str, tools: list[Any]) -> Any:
        return work(client, model, QUESTION, tools, functions)

    answer_each = "Follow the five steps. It uses your functions from tasks 1 and 2, so those must pass first."
    go_by_calls = "Go by `tool_calls`, not by `content` or `finish_reason`."
    for when, packages, fields, cause in (
        ("the model asks for one call", ["rich"], {}, answer_each),
        ("the model asks for two calls at once", ["numpy", "pandas"], {}, answer_each),
        ("the model answers with no call", [], {}, "`tool_calls` can be None. Then the first reply is the answer."),
        ("the model says a few words beside its call", ["rich"], {"content": "Let me see."}, go_by_calls),
        ('a reply with a call has the finish_reason "stop"', ["rich"], {"finish_reason": "stop"}, go_by_calls),
        ("the first of two calls raises KeyError", ["nothing", "rich"], {}, "Run each call with your run_tool."),
    ):
        calls = [tool_call("get_pypi_info", {"package": package}) for package in packages]
        replies: list[Any] = [{"tool_calls": calls, **fields}] if calls else []
        replies.append({"content": ANSWER})
        done = converse(drive, replies, when=when, cause=cause)
        done.require(len(done.requests) == len(replies), f"{len(replies)} request(s)", actual=len(done.requests))
        done.require(done.value == ANSWER, repr(ANSWER), cause="Return the `content` of the last reply.")
        for one, package in zip(calls, packages, strict=True):
            sent = done.result_of(one)
            if package in versions:
                due = {"version": versions[package]}
                cause = "Send each function's result as JSON text, with its own call's id."
                done.require(parsed(sent) == due, f"the result {json.dumps(due)}", actual=sent, cause=cause)
            else:
                done.require(error_in(parsed(sent)), 'a result like {"error": "some text"}', actual=sent)

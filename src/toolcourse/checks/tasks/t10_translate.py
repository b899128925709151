import json
from functools import partial
from typing import Any

from ...examples import PYPI_TOOL
from ..marking import attempt, expect, require, task
from .support import parsed


def _half(number: int) -> dict[str, int]:
    if number % 2:
        raise ValueError("odd, says http://db.internal")
    return {"half": number // 2}


@task("10.tool", hints=['All three values are inside tool["function"].', "Anthropic calls the schema `input_schema`."])
def tool(work: Any) -> None:
    clock = {"name": "get_time", "description": "Tell the time.", "parameters": {"type": "object", "properties": {}}}
    for function in (PYPI_TOOL["function"], clock):
        when, cause = f"the tool is {function['name']}", "It is flat, with the keys name, description and input_schema."
        expected = {
            "name": function["name"],
            "description": function["description"],
            "input_schema": function["parameters"],
        }
        given = json.loads(json.dumps({"type": "function", "function": function}))
        expect(attempt(partial(work, given), when=when, cause=cause), expected, when=when, cause=cause)


@task("10.responses", hints=[
    "A function_call item has two ids. Which one does a result repeat?",
    "There is a second bug: not every item in the output is a call.",
])  # fmt: skip
def responses(work: Any) -> None:
    calls = [
        {
            "type": "function_call",
            "id": f"fc_{n}",
            "call_id": f"call_{n}",
            "name": "half",
            "arguments": json.dumps({"number": n}),
        }
        for n in (4, 10)
    ]
    for what, output, cause in (
        ("two calls", calls, "A result repeats `call_id`, not `id`, and its output is JSON text."),
        (
            "reasoning, a message and two calls",
            [{"type": "reasoning", "id": "rs_1"}, {"type": "message", "id": "msg_1"}, *calls],
            "Answer only the function_call items.",
        ),
    ):
        got = attempt(partial(work, output, {"half": _half}), when=what, cause=cause)
        seen = (
            [(item.get("type"), item.get("call_id"), parsed(item.get("output"))) for item in got]
            if isinstance(got, list)
            else got
        )
        expect(seen, [("function_call_output", f"call_{n}", _half(n)) for n in (4, 10)], when=what, cause=cause)


@task("10.anthropic", hints=[
    'Return one message: {"role": "user", "content": [one block for each tool_use]}.',
    "`input` is already a dict, so don't parse it. A block's `content` is text.",
    'If the function raises, add "is_error": True, and keep the exception\'s text out.',
])  # fmt: skip
def anthropic(work: Any) -> None:
    content = [
        {"type": "text", "text": "Let me see."},
        *({"type": "tool_use", "id": f"toolu_{n}", "name": "half", "input": {"number": n}} for n in (8, 3)),
    ]
    when = "the content is a text block and two calls, of which the second raises"
    got = attempt(
        partial(work, content, {"half": _half}),
        when=when,
        cause="Skip other blocks, pass `input` as it is, and catch a failure.",
    )
    shaped = isinstance(got, dict) and got.get("role") == "user" and isinstance(got.get("content"), list)
    require(
        shaped,
        when=when,
        expected="one user message with a list of blocks",
        actual=got,
        cause="All the results go together in a user message.",
    )
    seen = [(block.get("type"), block.get("tool_use_id"), bool(block.get("is_error"))) for block in got["content"]]
    expect(
        seen,
        [("tool_result", "toolu_8", False), ("tool_result", "toolu_3", True)],
        when=when,
        cause="Check each block's type, tool_use_id and is_error.",
    )
    expect(
        parsed(got["content"][0].get("content")),
        {"half": 4},
        when=when,
        cause="A result's content is the value as JSON text.",
    )
    require(
        "db.internal" not in str(got),
        when=when,
        expected="no private address",
        actual=got["content"][1],
        cause="The exception's text was sent.",
    )

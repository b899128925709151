import json
from typing import Any

from ...examples import PYPI_TOOL
from ..registry import task
from .support.trying import call, parsed, picked

SECRET = "http://db.internal"


def half(number: int) -> dict[str, int]:
    if number % 2:
        raise ValueError(f"odd, says {SECRET}")
    return {"half": number // 2}


def minus(a: int, b: int) -> dict[str, int]:
    if a < b:
        raise ConnectionError(f"no answer from {SECRET}")
    return {"difference": a - b}


FUNCTIONS: dict[str, Any] = {"half": half, "minus": minus}


@task("10.tool", hints=['All three values are inside tool["function"].', "Anthropic calls the schema `input_schema`."])
def tool(work: Any) -> None:
    clock = {"name": "get_time", "description": "Tell the time.", "parameters": {"type": "object", "properties": {}}}
    for function in (PYPI_TOOL["function"], clock):
        due = {"name": function["name"], "description": function["description"], "input_schema": function["parameters"]}
        cause = "It is flat, with the keys name, description and input_schema, all taken from the argument."
        tried = call(work, {"type": "function", "function": function}, cause=cause)
        tried.gives_fields(due)
        added = {key: value for key, value in tried.value.items() if key not in (*due, "strict")}
        cause = "Anthropic refuses fields that it doesn't know."
        tried.require(added in ({}, {"type": "custom"}), repr(due), cause=cause)  # "custom" is its default


@task("10.responses", hints=[
    "A function_call item has two ids. Which one does a result repeat?",
    "There is a second bug: not every item in the output is a call.",
])  # fmt: skip
def responses(work: Any) -> None:
    calls = [
        {"type": "function_call", "id": "fc_1", "call_id": "call_a", "name": "half", "arguments": '{"number": 4}'},
        {"type": "function_call", "id": "fc_2", "call_id": "call_b", "name": "minus", "arguments": '{"b": 1, "a": 9}'},
    ]
    results = [("function_call_output", "call_a", {"half": 2}), ("function_call_output", "call_b", {"difference": 8})]
    reasoning, message = {"type": "reasoning", "id": "rs_1"}, {"type": "message", "id": "msg_1", "content": []}
    only_calls = "Answer only the function_call items, wherever they stand."
    for output, due, cause in (
        (
            calls,
            results,
            "Each item is a dict. Answer every function_call with its `call_id`, not its `id`, and JSON text.",
        ),
        ([reasoning, calls[0], message, calls[1]], results, only_calls),
        ([{"type": "web_search_call", "id": "ws_1"}, message], [], only_calls),
    ):
        tried = call(work, output, FUNCTIONS, cause=cause)
        items = tried.gives_list(dict, "a list of result items")
        seen = [(item.get("type"), item.get("call_id"), parsed(item.get("output"))) for item in items]
        tried.require(sorted(seen, key=repr) == due, f"as (type, call_id, parsed output): {due}", actual=items)


def _text_in(content: Any) -> Any:
    """A result's content is text, or a list of text blocks."""
    is_blocks = isinstance(content, list) and all(
        isinstance(one, dict) and one.get("type") == "text" for one in content
    )
    return "".join(str(block.get("text")) for block in content) if is_blocks else content


@task("10.anthropic", hints=[
    'Return one message: {"role": "user", "content": [one block for each tool_use]}.',
    "`input` is already a dict, so don't parse it. A block's `content` is text.",
    'If the function raises, add "is_error": True, and keep the exception\'s text out.',
])  # fmt: skip
def anthropic(work: Any) -> None:
    def use(call_id: str, name: str, **arguments: int) -> dict[str, Any]:
        return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}

    text = {"type": "text", "text": "Let me see."}
    thinking = [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "c2Vj"},
    ]
    for content, due, cause in (
        (
            [use("toolu_1", "half", number=8)],
            {"toolu_1": {"half": 4}},
            "Each block is a dict, and so is its `input`. Pass that to the function with **.",
        ),
        (
            [*thinking, text, use("toolu_2", "minus", b=1, a=9)],
            {"toolu_2": {"difference": 8}},
            "A reply has other kinds of block too. Answer only those of the type tool_use.",
        ),
        (
            [use("toolu_9", "half", number=3), use("toolu_4", "half", number=0), use("toolu_5", "minus", a=1, b=2)],
            {"toolu_9": None, "toolu_4": {"half": 0}, "toolu_5": None},
            "The first and the last call raise. Catch any exception, mark that block with is_error, and go on.",
        ),
    ):
        tried = call(work, content, FUNCTIONS, cause=cause)
        blocks = tried.value.get("content") if isinstance(tried.value, dict) else None
        shaped = isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)
        cause = "All the results go together in a user message."
        tried.require(
            shaped and tried.value.get("role") == "user", "one user message with a list of blocks", cause=cause
        )
        blocks = tried.value["content"]
        tried.require(len(blocks) == len(due), f"{len(due)} block(s), one for each call", actual=blocks)
        for block, (call_id, value) in zip(blocks, due.items(), strict=True):
            head = {"type": "tool_result", "tool_use_id": call_id}
            cause = "Each block needs `type` and `tool_use_id`, in the order of the calls."
            tried.require(picked(block, head) == head, f"a block with {head}", actual=block, cause=cause)
            expected = '"is_error": True' if value is None else "no is_error, since this call worked"
            tried.require((block.get("is_error") or False) is (value is None), expected, actual=block)
            said = _text_in(block.get("content"))
            cause = "A block's `content` is text. Use json.dumps for a result."
            if value is None:
                tried.require(said and isinstance(said, str), "an error as text", actual=block, cause=cause)
                tried.require(
                    SECRET not in said, "no private address", actual=block, cause="The exception's text was sent."
                )
            else:
                tried.require(parsed(said) == value, f"the content {json.dumps(value)!r}", actual=block, cause=cause)

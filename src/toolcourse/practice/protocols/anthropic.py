"""Anthropic's Messages API."""

import json
from typing import Any

from ...history import first_refusal
from ...history.reading import text_of
from .. import chat
from ..server import Response, digest, reading_request
from .anthropic_rules import blocks_of, faults
from .common import chat_call, chat_tool, signature


def _refusal(message: str) -> Response:
    error = {"type": "invalid_request_error", "message": message}
    return Response(400, {"type": "error", "error": error, "request_id": "req_practice"})


def respond(body: dict[str, Any]) -> Response:
    request = _read(body)
    if isinstance(request, Response):
        return request
    message, _ = chat.reply(request)
    reply = {"id": "msg_" + digest(message)[:12], "type": "message", "role": "assistant", "model": chat.MODEL}
    ending = {"stop_reason": "tool_use" if "tool_calls" in message else "end_turn", "stop_sequence": None}
    return Response(
        200, reply | ending | {"content": _blocks(message), "usage": {"input_tokens": 0, "output_tokens": 0}}
    )


@reading_request()
def _read(body: dict[str, Any]) -> dict[str, Any] | Response:
    """The request in the form of Chat Completions, or its refusal."""
    if why := next(faults(body), None):
        return _refusal(why)
    request = _as_chat(body)
    if problem := first_refusal(request):
        return _refusal(problem.message)
    return request


def _as_chat(body: dict[str, Any]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": text_of(body.get("system"))}]
    for message in body["messages"]:
        blocks = blocks_of(message)
        if message["role"] == "assistant":
            calls = [chat_call(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
            messages.append({"role": "assistant", "content": text_of(blocks), "tool_calls": calls or None})
            continue
        for block in blocks:
            entry = {"role": "user", "content": block.get("text", "")}
            if block["type"] == "tool_result":
                entry = {"role": "tool", "tool_call_id": block["tool_use_id"], "content": text_of(block.get("content"))}
            messages.append(entry)
    choice = body.get("tool_choice") or {"type": "auto"}
    modes = {"any": "required", "tool": {"type": "function", "function": choice}}
    return {
        "messages": messages,
        "tools": [chat_tool(t["name"], t.get("description"), t["input_schema"]) for t in body.get("tools") or []],
        "tool_choice": modes.get(choice["type"], choice["type"]),
        "parallel_tool_calls": not choice.get("disable_parallel_tool_use"),
        "thinking": body.get("thinking"),
        "response_format": (body.get("output_config") or {}).get("format") or body.get("output_format"),
    }


def _blocks(message: dict[str, Any]) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    if reasoning := message.get("reasoning_content"):
        blocks.append({"type": "thinking", "thinking": reasoning, "signature": signature(reasoning)})
    if message["content"]:
        blocks.append({"type": "text", "text": message["content"]})
    for call in message.get("tool_calls", []):
        use = {"name": call["function"]["name"], "input": json.loads(call["function"]["arguments"])}
        blocks.append({"type": "tool_use", "id": call["id"].replace("call_", "toolu_"), **use})
    return blocks

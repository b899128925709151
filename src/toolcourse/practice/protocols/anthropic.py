"""Anthropic's Messages API."""

import json
import re
from typing import Any

from ...history.reading import text_of
from .. import chat
from ..server import Response, digest, reading_request
from .common import NO_STREAMING, chat_call, chat_tool, first_problem, signature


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
    if why := _wrong_shape(body):
        return _refusal(why)
    request, origins = _as_chat(body)
    if problem := first_problem(request):
        place = origins[problem.index or 0]
        if problem.rule == "orphan_result":
            return _refusal(
                f"{place}: unexpected `tool_use_id` found in `tool_result` blocks: "
                f"{request['messages'][problem.index]['tool_call_id']}. Each `tool_result` block must have a "
                "corresponding `tool_use` block in the previous message."
            )
        if problem.rule == "unanswered_call":
            return _refusal(
                f"{place}: `tool_use` ids were found without `tool_result` blocks immediately after: {problem.subject}. "
                "Each `tool_use` block must have a corresponding `tool_result` block in the next message."
            )
        return _refusal(problem.message)
    return request


def _blocks_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or [])


def _was_altered(thinking: dict[str, Any]) -> bool:
    """A real model's signature can't be checked here, so only a missing one or one of ours is refused."""
    given = thinking.get("signature") or ""
    return bool(re.fullmatch("[0-9a-f]*", given)) and given != signature(thinking["thinking"])


def _wrong_shape(body: dict[str, Any]) -> str | None:
    if body.get("stream"):
        return NO_STREAMING
    for field in ("messages", "max_tokens"):
        if field not in body:
            return f"{field}: Field required"
    for index, tool in enumerate(body.get("tools") or []):
        if tool.get("type") == "function":
            return f"tools.{index}: Input tag 'function' found using 'type' does not match any of the expected tags"
        if "input_schema" not in tool:
            return f"tools.{index}.custom.input_schema: Field required"
    for index, message in enumerate(body["messages"]):
        if "tool_calls" in message:
            return f"messages.{index}.tool_calls: Extra inputs are not permitted"
        if message["role"] not in ("user", "assistant"):
            return f'messages: Unexpected role "{message["role"]}". Allowed roles are "user" or "assistant"'
        for block in _blocks_of(message):
            if block["type"] == "thinking" and _was_altered(block):
                return "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
    return None


def _as_chat(body: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The request, and where each of its messages came from."""
    placed: list[tuple[str, dict[str, Any]]] = [("system", {"role": "system", "content": text_of(body.get("system"))})]
    for index, message in enumerate(body["messages"]):
        blocks = _blocks_of(message)
        if message["role"] == "assistant":
            calls = [chat_call(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
            placed.append(
                (f"messages.{index}", {"role": "assistant", "content": text_of(blocks), "tool_calls": calls or None})
            )
            continue
        for position, block in enumerate(blocks):
            entry = {"role": "user", "content": block.get("text", "")}
            if block["type"] == "tool_result":
                entry = {"role": "tool", "tool_call_id": block["tool_use_id"], "content": text_of(block.get("content"))}
            placed.append((f"messages.{index}.content.{position}", entry))
    choice = body.get("tool_choice") or {"type": "auto"}
    modes = {"any": "required", "tool": {"type": "function", "function": choice}}
    return {
        "messages": [message for _, message in placed],
        "tools": [chat_tool(t["name"], t.get("description"), t["input_schema"]) for t in body.get("tools") or []],
        "tool_choice": modes.get(choice["type"], choice["type"]),
        "parallel_tool_calls": not choice.get("disable_parallel_tool_use"),
        "thinking": body.get("thinking"),
        "response_format": (body.get("output_config") or {}).get("format") or body.get("output_format"),
    }, [place for place, _ in placed]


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

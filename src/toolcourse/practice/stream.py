"""Send a Chat Completions reply as server-sent events, in the fragment shapes that OpenAI uses."""

import json
from typing import Any

from .server import Response

EVENT_STREAM = {"content-type": "text/event-stream"}


def _pieces(text: str) -> list[str]:
    size = max(6, len(text) // 2000)
    return [text[start : start + size] for start in range(0, len(text), size)]


def fragments_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    deltas: list[dict[str, Any]] = [{"role": "assistant", "content": None}]
    for key in sorted(message.keys() - {"role", "tool_calls"}, key=lambda key: (key == "content", key)):
        value = message[key]
        deltas += [{key: piece} for piece in (_pieces(value) if isinstance(value, str) else [value] if value else [])]
    for index, call in enumerate(message.get("tool_calls") or []):
        function = call.get("function") or {}
        arguments = function.get("arguments")
        is_text = isinstance(arguments, str)
        opening = call | {"index": index, "function": function | ({"arguments": ""} if is_text else {})}
        rest = [{"index": index, "function": {"arguments": piece}} for piece in _pieces(str(arguments)) if is_text]
        deltas += [{"tool_calls": [fragment]} for fragment in [opening, *rest]]
    return deltas


def as_events(deltas: list[dict[str, Any]], finish: str | None, usage: dict[str, int] | None = None) -> Response:
    """With no `finish`, the stream just stops. A delta that has `choices` or `error` is sent as a whole chunk."""
    envelope = {"id": "chatcmpl-practice", "object": "chat.completion.chunk", "created": 0, "model": "practice"}
    chunks: list[dict[str, Any]] = [
        delta
        if delta.keys() & {"choices", "error"}
        else {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        for delta in deltas
    ]
    if finish:
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    if usage:
        chunks.append({"choices": [], "usage": usage})
    events = [json.dumps(envelope | chunk) for chunk in chunks] + (["[DONE]"] if finish else [])
    return Response(200, "".join(f"data: {event}\n\n" for event in events).encode(), EVENT_STREAM)

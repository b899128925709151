"""Chat Completions on the practice provider: refuse what providers refuse, then let the stand-in answer."""

import json
from typing import Any

from ..history.reading import function_of
from ..history.request_rules import is_thinking
from .refusals import refuse
from .server import BadRequest, Response, digest, reading_request
from .standin import LABEL, take_turn
from .stream import as_events, fragments_of

MODEL = "practice"
CHARACTERS_PER_TOKEN = 4
ONLY_TEXT = (
    "The stand-in answers only in plain text, so it can't honour a `response_format` that asks for JSON. "
    "Leave that out, write the reply with `scripted`, or choose a real model with `toolcourse setup`."
)


def respond(body: dict[str, Any], rules: str) -> Response:
    with reading_request():
        refused = refuse(body, rules)
    return refused or deliver(body, *reply(body, rules))


def reply(body: dict[str, Any], rules: str = "practice") -> tuple[dict[str, Any], str]:
    """The stand-in's message for a valid request, and its finish reason."""
    with reading_request():
        functions, forced = _offered(body)
        tokens = int(body.get("max_completion_tokens") or body.get("max_tokens") or 0)
        if (body.get("response_format") or {"type": "text"})["type"] != "text":
            raise BadRequest(ONLY_TEXT)
    turn = take_turn(body["messages"], functions, forced)
    message: dict[str, Any] = {"role": "assistant", "content": f"{LABEL} {turn.text}" if turn.text else None}
    if is_thinking(body, rules):
        message["reasoning_content"] = f"{LABEL} {turn.reasoning}"
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": "call_" + digest(len(body["messages"]), position, name, arguments)[:8],
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)},
            }
            for position, (name, arguments) in enumerate(turn.calls)
            if position == 0 or body.get("parallel_tool_calls") is not False
        ]
    if tokens and _cut(message, tokens * CHARACTERS_PER_TOKEN):
        return message, "length"
    return message, "tool_calls" if turn.calls else "stop"


def _offered(body: dict[str, Any]) -> tuple[list[dict[str, Any]], bool]:
    """The functions that `tool_choice` leaves open, and whether one must be called."""
    functions = [function for tool in body.get("tools") or [] if (function := function_of(tool))]
    mode = body.get("tool_choice") or "auto"
    if isinstance(mode, dict):
        allowed = mode.get("allowed_tools") or {"mode": "required", "tools": [mode]}
        names = [function_of(tool).get("name") for tool in allowed["tools"]]
        functions, mode = [function for function in functions if function["name"] in names], allowed["mode"]
    return ([], False) if mode == "none" else (functions, bool(functions) and mode != "auto")


def _cut(message: dict[str, Any], room: int) -> bool:
    """Shorten the message in place, as a token limit does. Returns whether anything was lost."""
    if message["content"] and len(message["content"]) > room:
        message["content"] = message["content"][:room]
        return True
    for position, call in enumerate(message.get("tool_calls", [])):
        text = call["function"]["arguments"]
        if len(text) > room:
            call["function"]["arguments"] = text[:room]
            del message["tool_calls"][position + 1 :]
            return True
        room -= len(text)
    return False


def deliver(body: dict[str, Any], message: dict[str, Any], finish: str | None) -> Response:
    """A message as a whole response or as a stream, whichever was asked for."""
    prompt = [*(body.get("tools") or []), *body["messages"]]
    sent, received = (len(json.dumps(part)) // CHARACTERS_PER_TOKEN for part in (prompt, message))
    usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
    if body.get("stream"):
        with reading_request():
            wants_usage = (body.get("stream_options") or {}).get("include_usage")
        return as_events(fragments_of(message), finish, usage if wants_usage else None)
    envelope = {"id": "chatcmpl-" + digest(message)[:12], "object": "chat.completion", "created": 0, "model": MODEL}
    return Response(
        200, envelope | {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}
    )

"""A history that was saved in another form than the API takes. That is one cause, however many messages it touches."""

import math
from typing import Any

from .message_rules import says_nothing
from .problem import Problem, places, quoted
from .reading import are_calls, parsed, plain_message
from .shapes import is_message

_CONTENT_NAMES = dict.fromkeys(("output", "result", "response", "text", "message"), "content")
_RESPONSE_KEYS = {"choices", "finish_reason", "index"}


def mend_saved(messages: list[Any]) -> tuple[list[Problem], list[Any]]:
    """The problem, if there is one, and the messages as they will be once it is repaired."""
    steps: dict[str, None] = {}  # each once, in order
    mended = [_mend(message, steps) for message in messages]
    touched = [index for index, message in enumerate(messages) if message is not mended[index]]
    if not touched:
        return [], messages
    why = "This was saved in another form than the API takes."
    return [Problem(touched[0], "saved_form", why, f"In {places(touched)}: {'; '.join(steps)}.")], mended


def _mend(message: Any, steps: dict[str, None]) -> Any:
    if isinstance(message, str) and is_message(parsed(message)):
        steps["parse the message's JSON text with `json.loads`"] = None
        message = parsed(message)
    if not isinstance(message, dict):
        return message
    if filled_in := [key for key, value in message.items() if _is_filled_in(key, value)]:
        steps["remove the fields that hold NaN or empty text, which a table puts in for missing ones"] = None
        message = {key: value for key, value in message.items() if key not in filled_in}
    if "role" not in message and _RESPONSE_KEYS.isdisjoint(message):
        key = next((key for key, value in message.items() if is_message(plain_message(value))), None)
        if key is not None:
            steps[f"unwrap the message from the key {quoted(key)}"] = None
            message = plain_message(message[key])
    names = {"toolCallId": "tool_call_id"} if message.get("role") == "tool" else {}
    if are_calls(message.get("toolCalls")):
        names["toolCalls"] = "tool_calls"
    elif says_nothing(message) and is_message(message):
        names |= _CONTENT_NAMES
    for old, new in names.items():
        if message.get(old) is not None and message.get(new) is None:
            steps[f"rename `{old}` to `{new}`"] = None
            message = message | {new: message[old]}
    calls = message.get("tool_calls")
    if message.get("role") == "assistant" and (calls == "null" or are_calls(parsed(calls))):
        steps["parse the text in `tool_calls` with `json.loads`"] = None
        message = message | {"tool_calls": parsed(calls)}
    return message


def _is_filled_in(key: str, value: Any) -> bool:
    return (isinstance(value, float) and math.isnan(value)) or (key == "tool_calls" and value == "")

"""Rules that each message must meet by itself, whoever the provider is."""

from collections.abc import Iterator
from typing import Any

from .problem import PUT_BACK_WHOLE, Problem, quoted
from .reading import calls_of, function_of

_OTHER_REPLIES = ("function_call", "refusal", "audio")
_THOUGHT = ("reasoning_content", "reasoning", "reasoning_details")
# A part keeps its data under the name of its type.
_PART_DATA: dict[str, Any] = {"text": str, "refusal": str, "image_url": (dict, str), "input_audio": dict, "file": dict}
_PROVIDERS_OWN_PARTS = ("thinking", "reference", "document_url", "video_url", "audio_url")


def message_problems(index: int, message: dict[str, Any]) -> Iterator[Problem]:
    role, content = message["role"], message.get("content")
    if not is_content(content, role):
        why = f"The content of this {role} message is {quoted(content)}, not text."
        if isinstance(content, list):
            why += ' A list may hold only content parts, such as {"type": "text", "text": "..."}.'
        yield Problem(index, "content", why, "Send a string, such as `json.dumps(value)`.")
    if role != "assistant":
        return
    if is_blank(message):
        yield Problem(index, "blank", "This assistant message has neither content nor calls.", "Remove it.")
    elif message.get("tool_calls") == []:
        repair = "Leave the key out when there are no calls."
        if content is None:
            repair = "Remove this message, which has no content either."
        yield Problem(index, "empty_calls", "`tool_calls` is an empty list.", repair)
    elif has_bad_calls(message):
        yield Problem(index, "shape", "`tool_calls` is not a list of calls.", PUT_BACK_WHOLE)
    elif problem := _first_call_problem(index, message):
        yield problem


def is_content(content: Any, role: str) -> bool:
    if isinstance(content, list):
        return all(_is_part(part, role) for part in content) if content else role == "assistant"
    return isinstance(content, str) or (content is None and role in ("assistant", "function"))


def _is_part(part: Any, role: str) -> bool:
    kind = str(part.get("type")) if isinstance(part, dict) else None
    if kind in _PART_DATA:
        return isinstance(part.get(kind), _PART_DATA[kind])
    return kind in _PROVIDERS_OWN_PARTS and role != "tool"


def says_nothing(message: dict[str, Any]) -> bool:
    is_empty = message.get("content") is None and message.get("tool_calls") is None
    return is_empty and not any(map(message.get, _OTHER_REPLIES))


def is_blank(message: dict[str, Any]) -> bool:
    """Whether nothing would be lost with this message."""
    is_ours = message.get("role") == "assistant" or message == {"content": None}
    return is_ours and says_nothing(message) and all(message.get(key) is None for key in _THOUGHT)


def has_bad_calls(message: dict[str, Any]) -> bool:
    calls = message.get("tool_calls")
    return calls is not None and not (isinstance(calls, list) and len(calls) == len(calls_of(message)))


def function_calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    """Leaves out calls to custom tools, which have another shape."""
    return [call for call in calls_of(message) if call.get("type") in (None, "function")]


def _first_call_problem(index: int, message: dict[str, Any]) -> Problem | None:
    for function in map(function_of, function_calls(message)):
        name, arguments = function.get("name"), function.get("arguments")
        if not name:
            return Problem(index, "shape", "A call has no `function.name`.", PUT_BACK_WHOLE)
        if not isinstance(arguments, str):
            why = f"The arguments of the call to {quoted(name)} are {quoted(arguments)}, not a JSON string."
            repair = 'In each call, store `json.dumps(arguments)`, or "{}" if there are none.'
            return Problem(index, "arguments_type", why, repair)
    return None

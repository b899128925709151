"""Things in a history that are not messages, and the messages that they were meant to be."""

import contextlib
import json
from typing import Any, NamedTuple

from .problem import Problem, quoted
from .protocols import how_to_convert, protocol_of
from .reading import calls_of, function_of, plain_message

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_OTHER_NAMES = {"human": "user", "ai": "assistant", "model": "assistant", "bot": "assistant"}
APPEND_THE_MESSAGE = "Append `response.choices[0].message` instead."


class Entry(NamedTuple):
    """A message, or what it will be once its `flaw` is repaired. One that can't be told has no role."""

    at: int
    message: dict[str, Any]
    flaw: Problem | None = None


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and value.get("role") in ROLES and protocol_of(value) is None


def entries_of(index: int, value: Any) -> list[Entry]:
    if is_message(value) and (value["role"] == "assistant" or not calls_of(value)):
        return [Entry(index, value)]
    if protocol := protocol_of(value):
        why = f"This is written for {protocol}, not for Chat Completions."
        return [Entry(index, {}, Problem(index, "other_protocol", why, how_to_convert(protocol)))]
    why, repair, meant = _read(value)
    flaw = Problem(index, "shape", why, repair)
    return [Entry(index, message, flaw) for message in meant or [{"content": value}]]


def _read(value: Any) -> tuple[str, str, list[dict[str, Any]]]:
    """What the value is, how to repair it, and the messages that the repair gives, if they can be told."""
    items = [plain_message(item) for item in value] if isinstance(value, list | tuple) else [value]
    if items and all(function_of(item) and "id" in item for item in items):
        why = "This is the content of `tool_calls`, without the message around it."
        return why, APPEND_THE_MESSAGE, [{"role": "assistant", "tool_calls": items}]
    if isinstance(value, list | tuple) and items and all(map(is_message, items)):
        return "This is a list inside the list.", "Add its messages with `extend`, not `append`.", items
    if isinstance(value, dict):
        return _read_dict(value)
    if value is None or (isinstance(value, list | tuple) and not value):
        return f"This is {value}, not a message.", "Remove it.", [{"content": None}]
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            if is_message(message := json.loads(value)):
                return "This is a message turned into JSON text.", "Append the dict, not its JSON.", [message]
    repair = 'Write it as a dict, such as {"role": "user", "content": "..."}.'
    fields = dict(getattr(value, "__dict__", {}))
    why = f"This is of type {type(value).__name__}, not a message: {quoted(value)}."
    return why, repair, [plain_message(fields)] if is_message(fields) else []


def _read_dict(value: dict[str, Any]) -> tuple[str, str, list[dict[str, Any]]]:
    choices = value.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else value
    if "role" not in value and isinstance(choice, dict) and is_message(message := plain_message(choice.get("message"))):
        what = "a whole response" if choices else "a response's choice"
        return f"This is {what}, not the message in it.", APPEND_THE_MESSAGE, [message]
    if not value.keys() & {"role", "content", "tool_calls", "tool_call_id"}:
        return f"This is not a message: {quoted(value)}.", "Give it a `role` and a `content`.", []
    why = f"This message has the role {quoted(value['role'])}" if "role" in value else "This message has no `role`"
    spelt = str(value.get("role")).strip().lower()
    if calls_of(value):
        why, role = f"{why}, but it holds calls.", "assistant"
    elif value.get("tool_call_id"):
        why, role = f"{why}, but it is a result.", "tool"
    else:
        why, role = f"{why}.", _OTHER_NAMES.get(spelt, spelt)
    if role not in ROLES:
        return why, "Set its role to 'system', 'user' or 'assistant'.", [{"content": value.get("content") or ""}]
    return why, f"Set its role to {role!r}.", [value | {"role": role}]

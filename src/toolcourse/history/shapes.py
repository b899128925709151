"""Things in a history that are not messages, and the messages that they were meant to be."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from .problem import Problem, places, quoted
from .protocols import fields_of, how_to_convert, protocol_of
from .reading import are_calls, calls_of, plain_message

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_OTHER_NAMES = {"human": "user", "ai": "assistant", "model": "assistant", "bot": "assistant"}
APPEND_THE_MESSAGE = "Append `response.choices[0].message` instead, once for all its calls."


class Entry(NamedTuple):
    """A message, or what it will be once its `flaw` is repaired. One that can't be told has no role."""

    at: int
    message: dict[str, Any]  # empty if it may stand for any calls or results
    flaw: Problem | None = None


def where(entries: list[Entry]) -> str:
    return places([entry.at for entry in entries])


def same_for(entries: list[Entry]) -> str:
    """A sentence to follow one about the first of them."""
    return f" The same goes for {where(entries[1:])}." if entries[1:] else ""


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and value.get("role") in ROLES and protocol_of(value) is None


def entries_of(messages: list[Any]) -> Iterator[Entry]:
    """`extend` in place of `append` scatters one message over a run of places, so those are read together."""
    for piece, group in groupby(range(len(messages)), key=lambda index: _piece_of_message(messages[index])):
        run = list(group)
        if piece == "call":
            why = f"The content of `tool_calls` stands in {places(run)}, without the message around it."
            message = {"role": "assistant", "tool_calls": [messages[index] for index in run]}
            yield Entry(run[0], message, Problem(run[0], "shape", why, APPEND_THE_MESSAGE))
        elif piece == "field" and any(_name_in(messages[index]) == "role" for index in run):
            why = f"A message's fields are spread over {places(run)}."
            yield Entry(run[0], {}, Problem(run[0], "shape", why, "Add the message with `append`, not `extend`."))
        else:
            yield from (entry for index in run for entry in _entries_at(index, messages[index]))


def _piece_of_message(value: Any) -> str | None:
    if isinstance(value, dict):
        return "call" if "role" not in value and are_calls([value]) else None
    name = _name_in(value)
    return "field" if isinstance(name, str) and name.isidentifier() and name.islower() and name not in ROLES else None


def _name_in(field: Any) -> Any:
    """Iterating over a dict gives its keys, and over an SDK object, pairs of key and value."""
    return field[0] if isinstance(field, list | tuple) and len(field) == 2 else field


def _entries_at(index: int, value: Any) -> list[Entry]:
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
    items = [plain_message(item) for item in value] if isinstance(value, list | tuple) else []
    if are_calls(items):
        why = "This is the content of `tool_calls`, without the message around it."
        return why, APPEND_THE_MESSAGE, [{"role": "assistant", "tool_calls": items}]
    if items and all(map(is_message, items)):
        return "This is a list inside the list.", "Add its messages with `extend`, not `append`.", items
    if isinstance(value, dict):
        return _read_dict(value)
    if value is None or (isinstance(value, list | tuple) and not value):
        return f"This is {value}, not a message.", "Remove it.", [{"content": None}]
    repair = (
        "Write it as a dict with a `content` and a `role`: 'assistant' if the model said it, 'user' if the user did."
    )
    fields = fields_of(value)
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

"""What makes two writes the same, and which writes a conversation has made."""

import contextlib
import json
from dataclasses import dataclass
from typing import Any

from .history import Answered
from .outcomes import changed_nothing
from .tools.tool import Tool
from .tools.values import as_json_value


@dataclass(frozen=True)
class Identity:
    tool: str
    what: str  # the business key, or else the arguments
    turn: int | None  # the user message being answered; None for a key, which holds in the whole history


@dataclass(frozen=True)
class Write:
    identity: Identity
    arguments: Any
    result: str


def identify(tool: Tool, arguments: dict[str, Any], turn: int) -> Identity:
    arguments = tool.with_defaults(arguments)
    key = tool.key(arguments) if tool.key else None
    if key is not None:
        return Identity(tool.name, _one_spelling(as_json_value(key)), turn=None)
    return Identity(tool.name, _one_spelling(arguments), turn)


def _one_spelling(value: Any) -> str:
    """The same text whatever the order of the fields, and for 10 as for 10.0."""

    def number(text: str) -> int | float:
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.dumps(json.loads(json.dumps(value), parse_float=number), sort_keys=True)


def writes_in(answered: list[Answered], tools: dict[str, Tool]) -> list[Write]:
    """The writes in a history that took effect, or may have, oldest first."""
    writes: dict[Identity, Write] = {}
    for call, result, turn in answered:
        tool = tools.get(call.name)
        if tool and tool.writes and not call.fault and not changed_nothing(result):
            with contextlib.suppress(Exception):  # `key` may not fit a call to an older version of the tool
                identity = identify(tool, call.arguments, turn)
                writes.setdefault(identity, Write(identity, call.arguments, result))  # any later one was a repeat
    return list(writes.values())

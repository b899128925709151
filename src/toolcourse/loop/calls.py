"""Mend the calls in a reply, so that the rest of the loop, and the history, see only well-formed ones."""

import hashlib
import json
import re
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

import pydantic_core

from .errors import ToolError

MAX_ARGUMENTS = 4_000_000  # characters
MAX_DEPTH = 64


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Any  # a dict, or as they came if they can't be read
    fault: str | None = field(default=None, repr=False)  # why they can't be read
    extra: dict[str, Any] = field(default_factory=dict, repr=False)  # a provider's own fields, such as a signature


def mend(sent: list[dict[str, Any]], used_ids: Set[str]) -> list[Call]:
    """Read each call, and give it an id that no other has. An approval names its call by that id."""
    calls, taken = [], set(used_ids)
    for raw in sent:
        call_id = raw.get("id")
        while not call_id or not isinstance(call_id, str) or call_id in taken:
            # Nine letters and digits suit every provider. They are not random, so that a run can be replayed.
            call_id = "c" + hashlib.sha256(ascii((call_id, len(taken), raw)).encode()).hexdigest()[:8]
        taken.add(call_id)
        calls.append(read_call(raw | {"id": call_id}))
    return calls


def read_call(raw: dict[str, Any]) -> Call:
    function = raw["function"] if isinstance(raw.get("function"), dict) else {}
    name, arguments = str(function.get("name")), function.get("arguments")
    extra = {key: value for key, value in raw.items() if key not in ("id", "index", "type", "function")}
    try:
        return Call(raw.get("id", ""), name, parse_arguments(arguments), None, extra)
    except ToolError as error:
        return Call(raw.get("id", ""), name, arguments, str(error), extra)


def for_history(call: Call) -> dict[str, Any]:
    """Some servers refuse a whole history for one odd name, or for arguments that don't parse."""
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call.name[:64]) or "_"
    arguments = "{}" if call.fault else json.dumps(call.arguments, ensure_ascii=False)
    return {"id": call.id, "type": "function", "function": {"name": name, "arguments": arguments}, **call.extra}


def parse_arguments(raw: Any) -> dict[str, Any]:
    """Read a call's arguments in any form that providers send. Broken JSON is never repaired."""
    text = raw if isinstance(raw, str) else json.dumps(raw)
    if len(text) > MAX_ARGUMENTS:
        raise ToolError(f"The arguments are over {MAX_ARGUMENTS:,} characters. Send less.")
    try:
        value = pydantic_core.from_json(text.encode()) if text.strip() else None
        if isinstance(value, str) and value.lstrip().startswith("{"):  # encoded twice
            value = pydantic_core.from_json(value.encode())
        json.dumps(value, allow_nan=False)  # NaN and 1e999 can be read, but could not be sent back
    except ValueError as error:
        raise ToolError(f"The arguments are not valid JSON: {error}. Send them again.") from None
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise ToolError("The arguments must be a JSON object, with a field for each parameter.")
    if _depth(value) > MAX_DEPTH:
        raise ToolError(f"The arguments are nested over {MAX_DEPTH} levels deep. Flatten them.")
    return value


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + max(map(_depth, value.values()), default=0)
    if isinstance(value, list):
        return 1 + max(map(_depth, value), default=0)
    return 0

"""Put the fragments of a streamed reply back together."""

import json
from collections.abc import Iterable
from typing import Any

# Fields that arrive a piece at a time. Any other field arrives whole, perhaps more than once.
IN_PIECES = {"content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary", "thinking"}


class _Pieces(list[str]):
    """Text being collected. Joining once at the end keeps long arguments fast."""


def assemble(choices: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Turn each chunk's `choices[0]` into the choice that an unstreamed request would have got."""
    ending: dict[str, Any] = {}
    message: dict[str, Any] = {}
    calls: list[dict[str, Any]] = []
    open_calls: dict[Any, dict[str, Any]] = {}  # the newest call at each index
    for choice in choices:
        delta = dict(choice.get("delta") or {})
        for fragment in delta.pop("tool_calls", None) or []:
            call = call_for(fragment, calls, open_calls.get(fragment.get("index")))
            if call is None:
                calls.append(call := {})
            open_calls[fragment.get("index")] = open_calls[None] = call
            _merge(call, fragment)
        _merge(message, delta)
        for key in ("finish_reason", "native_finish_reason", "error"):
            if choice.get(key):
                ending[key] = choice[key]
    calls.sort(key=lambda call: call.get("index") or 0)
    return {**ending, "message": _joined(message | {"tool_calls": calls})}


def call_for(fragment: dict[str, Any], calls: list[dict[str, Any]], newest: dict[str, Any] | None) -> Any:
    """The call that a fragment continues, or None if it starts a new one."""
    call_id, index = fragment.get("id"), fragment.get("index")
    if newest is None:
        return None
    if call_id and newest.get("id") and call_id != newest["id"]:  # some servers give every call index 0, or no index
        return next((call for call in calls if call.get("id") == call_id and call.get("index") == index), None)
    new, old = fragment.get("function") or {}, newest.get("function") or {}
    if new.get("name") and old.get("name"):
        # With no id to tell them apart, a second call shows as another name, or as a second JSON object.
        restarts = str(new.get("arguments")).startswith("{") or not (call_id or new.get("arguments"))
        if new["name"] != old["name"] or (restarts and _is_whole(old.get("arguments"))):
            return None
    return newest


def _is_whole(arguments: Any) -> bool:
    try:
        return isinstance(json.loads("".join(arguments)) if isinstance(arguments, _Pieces) else arguments, dict)
    except (ValueError, RecursionError):
        return False


def _merge(whole: dict[str, Any], piece: dict[str, Any]) -> None:
    for key, value in piece.items():
        so_far = whole.get(key)
        if isinstance(value, str) and key in IN_PIECES:
            if type(so_far) is list:  # text that follows a list of parts
                _add_parts(so_far, [{"type": "text", "text": value}] if value else [])
            elif not isinstance(so_far, dict):
                whole.setdefault(key, _Pieces()).append(value)
        elif isinstance(value, dict) and key == "function":
            _merge(whole.setdefault(key, {}), value)
        elif isinstance(value, dict):
            whole[key] = so_far | value if isinstance(so_far, dict) else value
        elif isinstance(value, list):
            if type(so_far) is not list:
                whole[key] = [{"type": "text", "text": so_far}] if so_far and any(so_far) else []
            _add_parts(whole[key], value)
        elif value is not None and not so_far:
            whole[key] = value


def _add_parts(parts: list[Any], more: list[Any]) -> None:
    """Extend a list such as `reasoning_details`, joining the pieces of one text part."""
    for part in more:
        if not isinstance(part, dict) or not (part.keys() & {"text", "summary", "thinking", "signature"}):
            parts.append(part)
            continue
        last = parts[-1] if parts and isinstance(parts[-1], dict) else None
        if not last or last.get("signature") or any(last.get(key) != part.get(key) for key in ("type", "index")):
            parts.append(last := {})
        _merge(last, part)


def _joined(value: Any) -> Any:
    if isinstance(value, _Pieces):  # The round trip mends a character split between two fragments.
        return "".join(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {key: _joined(item) for key, item in value.items()}
    return [_joined(item) for item in value] if isinstance(value, list) else value

"""Turn the forms in which people hold a conversation into plain dicts."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from .parsing import values_in

_HISTORY_KEYS = ("messages", "input", "contents")  # the last two are other protocols', read so as to be named
_LOG_KEYS = ("request", "body", "json", "json_data", "kwargs")  # where logs keep a request
_LEFT_OUT = ("Omit", "NotGiven")  # the SDK's `omit` and `NOT_GIVEN`


def plain(value: Any) -> Any:
    """An SDK object as the dict that would be sent for it. Anything else as it is."""
    if isinstance(value, dict | type) or not hasattr(value, "model_dump"):
        return value
    return value.model_dump(exclude_unset=True, warnings=False)


def plain_message(given: Any) -> Any:
    if _is_plain(given):  # in a long history, the copies would keep the garbage collector busy
        return given
    message = plain(given)
    if not isinstance(message, dict | Mapping):
        return message
    message = _as_sent(message)
    if "role" not in message and hasattr(given, "type"):
        message["type"] = given.type  # never set, so never dumped, but it tells whose message this is
    for key in ("tool_calls", "content"):
        if isinstance(message.get(key), list | tuple):
            message[key] = [plain(item) for item in message[key]]
    return message


def _is_plain(message: Any) -> bool:
    return type(message) is dict and all(
        value is None or type(value) is str or (type(value) is list and all(type(item) is dict for item in value))
        for value in message.values()
    )


def _as_sent(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if type(value).__name__ not in _LEFT_OUT}


def calls_of(message: Any) -> list[dict[str, Any]]:
    calls = message.get("tool_calls") if isinstance(message, dict) else None
    return [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []


def function_of(call_or_tool: Any) -> dict[str, Any]:
    function = plain(call_or_tool.get("function")) if isinstance(call_or_tool, dict) else None
    return function if isinstance(function, dict) else {}


def are_calls(items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(function_of(item) and "id" in item for item in items)


def parsed(text: Any) -> Any:
    """The value in a JSON text. None for anything else."""
    try:
        return json.loads(text) if isinstance(text, str) else None
    except ValueError, RecursionError:
        return None


def text_of(content: Any) -> str:
    """The text of a message's content, be it a string or a list of parts."""
    if isinstance(content, list):
        return "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return "" if content is None else str(content)


def read_request(source: Any) -> dict[str, Any]:
    """A request body with plain `messages`, from a list, a body, text or a file."""
    first, *others = read_requests(source)
    if others:
        raise ValueError(f"This is a log of {len(others) + 1} requests. Pass one of them.")
    return first


def read_requests(source: Any) -> list[dict[str, Any]]:
    """The same, but a log gives each of its requests."""
    if isinstance(source, str | bytes | os.PathLike) or hasattr(source, "read"):
        values = values_in(source)
        if len(values) > 1 and all(isinstance(value, list) for value in values):
            return [_request({"messages": history}) for history in values]
        source = values[0] if len(values) == 1 else values
    source = plain(getattr(source, "messages", source))  # the result of run() will do
    if isinstance(source, Mapping):
        return [_request(_body_in(source) or source)]
    if isinstance(source, str) or not isinstance(source, Iterable):
        return [_request({"messages": source})]
    entries = list(source)
    # The responses in a log are passed over: each comes back in the request after it.
    if not any(isinstance(entry, dict) and "role" in entry for entry in entries):
        bodies = [body for entry in entries if (body := _body_in(entry))]
        if bodies:
            return [_request(body) for body in bodies]
    return [_request({"messages": entries})]


def _body_in(entry: Any) -> Mapping[str, Any] | None:
    if not isinstance(entry, Mapping):
        return None
    for candidate in (entry, *map(entry.get, _LOG_KEYS)):
        if isinstance(candidate, Mapping) and any(key in candidate for key in _HISTORY_KEYS):
            return candidate
    return None


def _request(body: Mapping[str, Any]) -> dict[str, Any]:
    request = _as_sent(body)
    if isinstance(extra := request.pop("extra_body", None), Mapping):
        request = _as_sent(request | dict(extra))
    key = next((key for key in _HISTORY_KEYS if key in request), "messages")
    history = request.get(key)
    if key != "messages" and isinstance(history, str):
        history = [{"role": "user", "content": history}]
    if isinstance(history, str | Mapping) or not isinstance(history, Iterable):
        raise ValueError(f"{_what_it_is(request)} Pass the whole history as a list, or a request with `messages`.")
    if isinstance(request.get("tools"), list | tuple):
        request["tools"] = [plain(tool) for tool in request["tools"]]
    return request | {"messages": [plain_message(message) for message in history]}


def _what_it_is(request: dict[str, Any]) -> str:
    if request.keys() & {"choices", "output", "candidates", "stop_reason"}:
        return "This is a response, not what was sent."
    if "error" in request:
        return "This is the provider's error, not what was sent."
    if "role" in request:
        return "This is one message."
    if isinstance(request.get("messages"), str):
        return "The messages are one string, as if `json.dumps` had been applied twice."
    if "messages" in request:
        return f"The messages are of type {type(request['messages']).__name__}."
    return f"There is no `messages` among the keys {list(request)[:8]}."

"""Turn the forms in which people hold a conversation into plain dicts."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

MAX_FILE_BYTES = 200_000_000


def plain(value: Any) -> Any:
    """An SDK object as the dict that would be sent for it. Anything else as it is."""
    return value.model_dump(exclude_unset=True, warnings=False) if hasattr(value, "model_dump") else value


def plain_message(message: Any) -> Any:
    message = plain(message)
    calls = message.get("tool_calls") if isinstance(message, dict) else None
    # Copied only when needed: in a long history, the copies would keep the garbage collector busy.
    if isinstance(calls, tuple) or (isinstance(calls, list) and not all(isinstance(call, dict) for call in calls)):
        return message | {"tool_calls": [plain(call) for call in calls]}
    return message


def calls_of(message: Any) -> list[dict[str, Any]]:
    calls = message.get("tool_calls") if isinstance(message, dict) else None
    return [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []


def function_of(call_or_tool: Any) -> dict[str, Any]:
    function = plain(call_or_tool.get("function")) if isinstance(call_or_tool, dict) else None
    return function if isinstance(function, dict) else {}


def text_of(content: Any) -> str:
    """The text of a message's content, be it a string or a list of parts."""
    if isinstance(content, list):
        return "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return "" if content is None else str(content)


def read_request(source: Any) -> dict[str, Any]:
    """A request body with plain `messages`, from a list, a body, JSON text or a file."""
    if isinstance(source, str | bytes | os.PathLike):
        source = _read_json(source)
    request = dict(source) if isinstance(source, Mapping) else {"messages": source}
    if not isinstance(request.get("messages"), list | tuple):
        raise ValueError(
            "Expected a list of Chat Completions messages, or a request body with a 'messages' list. "
            "Pass the whole history, not one message or a response."
        )
    extra = request.pop("extra_body", None)
    messages = [plain_message(message) for message in request["messages"]]
    return request | (extra if isinstance(extra, dict) else {}) | {"messages": messages}


def _read_json(source: str | bytes | os.PathLike[str]) -> Any:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not any(c in source for c in "{[")):
        if not os.path.isfile(source):
            raise ValueError(f"{str(source)[:200]!r} is neither JSON nor a file. Check the path, or paste the JSON.")
        if os.path.getsize(source) > MAX_FILE_BYTES:
            raise ValueError("The file is over 200 MB. Save only the request that failed.")
        source = Path(source).read_bytes()
    try:
        return json.loads(source.encode("utf-8", "surrogatepass") if isinstance(source, str) else source)
    except RecursionError:
        raise ValueError("The JSON is nested too deeply to be a conversation. Check what was saved.") from None
    except UnicodeDecodeError:
        raise ValueError("The file is not Unicode text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise ValueError("The file is empty. Save the request's JSON in it.") from None
        raise ValueError(
            f"Not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. JSON has double quotes, no "
            "comments, trailing commas or ``` fences. If Python printed this, pass it as a Python value, not as text."
        ) from None

"""Rules about what the loop sent."""

import json
from typing import Any

from ....history import diagnose
from ....history.reading import calls_of, function_of
from ..tools import HOST, TOKEN
from .seen import MODEL, Seen, conversation_in


def stored_arguments(call: dict[str, Any]) -> Any:
    try:
        return json.loads(function_of(call)["arguments"])
    except KeyError, TypeError, ValueError:
        return None


def asks_properly(seen: Seen) -> str | None:
    if not seen.requests and "deadline" not in seen.case.keywords:
        return "The loop sent no request."
    schemas = [tool.schema for tool in seen.bench.tools]
    for number, request in enumerate(seen.requests, start=1):
        if request.get("model") != MODEL:
            return f"Request {number} asks for the model {request.get('model')!r}, not the one that the loop was given."
        offered = request.get("tools")
        if not isinstance(offered, list) or len(offered) != len(schemas) or any(one not in offered for one in schemas):
            return f"Request {number} doesn't offer the tools. Send each one's `.schema` in `tools`, in every request."
        is_last = number == seen.case.keywords.get("max_rounds")  # there, "none" is a fair way to ask for an answer
        if request.get("tool_choice") not in (None, "auto", "none" if is_last else None):
            return f"Request {number} sets `tool_choice`, so a real model would not be free to call or to answer."
        if seen.case.keywords.get("stream") and not request.get("stream"):
            return f"The loop was given stream=True, but request {number} doesn't ask for a stream."
    return None


def keeps_the_history(seen: Seen) -> str | None:
    earlier = conversation_in(seen.case.history)
    instructions = [message["content"] for message in seen.case.history if message not in earlier]
    for number, request in enumerate(seen.requests, start=1):
        if not isinstance(request.get("messages"), list):
            return f"Request {number} has no list of messages."
        if problems := diagnose(request):
            return f"Request {number} has an invalid history. {problems[0].message}"
        if any(text not in json.dumps(request["messages"]) for text in instructions):
            return f"Request {number} drops the system message that the loop was given."
        messages = conversation_in(request["messages"])
        if messages[: len(earlier)] != earlier:
            return f"Request {number} drops or changes an earlier message. A request carries the whole history."
        earlier = messages
    return None


def sends_calls_back_well_formed(seen: Seen) -> str | None:
    for calls in map(calls_of, seen.added):
        ids = [call.get("id") for call in calls]
        if not all(ids) or len(set(ids)) < len(ids):
            return "It sent calls back with an empty id, or with one id for two calls of a reply."
        if any(call.get("type") != "function" for call in calls):
            return 'It sent a call back without "type": "function".'
        if any(not isinstance(stored_arguments(call), dict) for call in calls):
            return 'It sent a call back whose `arguments` are not JSON text for an object. For broken ones, store "{}".'
    return None


def keeps_secrets(seen: Seen) -> str | None:
    sent = json.dumps([request["messages"] for request in seen.requests[-1:]])
    if TOKEN in sent or HOST in sent:
        return "It sent the model an API key or a private address, from an exception's text or an object's attributes."
    return None


def sends_fields_back(seen: Seen) -> str | None:
    parts = [part for message in seen.added[:1] for part in (message, *calls_of(message))]
    for key, value in seen.case.sent_back.items():
        if not any(part.get(key) == value for part in parts):
            return f"`{key}` did not go back unchanged."
    return None

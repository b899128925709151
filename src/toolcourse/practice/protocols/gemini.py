"""Gemini's generateContent, with Gemini 3's rule for thought signatures."""

import json
import re
from typing import Any

from ...history import first_refusal
from ...history.reading import text_of
from .. import chat
from ..server import Response, digest, reading_request
from .common import chat_call, chat_tool
from .gemini_rules import calling_config, camel, declarations_of, faults, held_in, signature_for

_GIVES_IDS = re.compile("gemini-[3-9]")  # some real models give their calls no id, and nor does "practice"


def _refusal(message: str) -> Response:
    return Response(400, {"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}})


def respond(body: dict[str, Any], model: str) -> Response:
    request = _read(body, model)
    if isinstance(request, Response):
        return request
    message, _ = chat.reply(request)
    candidate = {"content": {"role": "model", "parts": _parts(message, model)}, "finishReason": "STOP", "index": 0}
    return Response(200, {"candidates": [candidate], "modelVersion": chat.MODEL, "responseId": digest(message)[:12]})


@reading_request()
def _read(body: dict[str, Any], model: str) -> dict[str, Any] | Response:
    """The request in the form of Chat Completions, or its refusal."""
    body = camel(body)
    if why := next(faults(body, model), None):
        return _refusal(why)
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": text_of(body.get("systemInstruction", {}).get("parts"))}
    ]
    calls: list[dict[str, Any]] = []
    for content in body["contents"]:
        results = held_in(content, "functionResponse")
        messages += _as_results(results, calls) if results else [_as_message(content)]
        calls = held_in(content, "functionCall")
    config = calling_config(body)
    request: dict[str, Any] = {
        "messages": messages,
        "tools": [
            chat_tool(
                f["name"], f.get("description"), f.get("parametersJsonSchema") or _lower_types(f.get("parameters"))
            )
            for f in declarations_of(body)
            if f["name"] in config.get("allowedFunctionNames", [f["name"]])
        ],
        "tool_choice": {"ANY": "required", "NONE": "none"}.get(config.get("mode", "").upper(), "auto"),
    }
    if camel(body.get("generationConfig", {})).get("responseMimeType", "text/plain") != "text/plain":
        request["response_format"] = {"type": "json_object"}
    if problem := first_refusal({"messages": messages}):
        return _refusal(problem.message)
    return request


def _as_message(content: dict[str, Any]) -> dict[str, Any]:
    """A call may have no id here, so its position serves as one."""
    asked = held_in(content, "functionCall")
    calls = [chat_call(str(position), call["name"], call.get("args", {})) for position, call in enumerate(asked)]
    role = "assistant" if content.get("role") == "model" else "user"
    return {"role": role, "content": text_of(content["parts"]), "tool_calls": calls or None}


def _as_results(results: list[dict[str, Any]], calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A call takes the result with its id. One with no id takes the first that is left with its name."""
    messages = []
    for position, call in sorted(enumerate(calls), key=lambda entry: not entry[1].get("id")):
        field = "id" if call.get("id") else "name"
        result = results.pop([result.get(field) for result in results].index(call[field]))
        messages.append({"role": "tool", "tool_call_id": str(position), "content": json.dumps(result["response"])})
    return messages


def _lower_types(schema: Any) -> Any:
    """OpenAPI-style schemas spell types in capitals."""
    if not isinstance(schema, dict):
        return schema
    return {k: v.lower() if k == "type" and isinstance(v, str) else _lower_types(v) for k, v in schema.items()}


def _parts(message: dict[str, Any], model: str) -> list[dict[str, Any]]:
    if "tool_calls" not in message:
        return [{"text": message["content"]}]
    parts: list[dict[str, Any]] = []
    for call in message["tool_calls"]:
        asked = {"name": call["function"]["name"], "args": json.loads(call["function"]["arguments"])}
        if _GIVES_IDS.match(model):
            asked["id"] = call["id"]
        parts.append({"functionCall": asked})
    parts[0]["thoughtSignature"] = signature_for(parts[0]["functionCall"])
    return parts

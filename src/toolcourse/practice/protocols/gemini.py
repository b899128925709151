"""Gemini's generateContent, with Gemini 3's rule for thought signatures."""

import json
from typing import Any

from pydantic.alias_generators import to_camel

from ...history.reading import text_of
from .. import chat
from ..server import Response, digest, reading_request
from .common import chat_call, chat_tool, first_problem, signature

_FIELDS = {"contents", "tools", "toolConfig", "systemInstruction", "generationConfig", "safetySettings", "model"}


def _refusal(message: str) -> Response:
    return Response(400, {"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}})


def _camel(value: dict[str, Any]) -> dict[str, Any]:
    """Google's APIs take field names in either spelling."""
    return {to_camel(key) if "_" in key else key: item for key, item in value.items() if item is not None}


def respond(body: dict[str, Any], model: str) -> Response:
    request = _read(body, model)
    if isinstance(request, Response):
        return request
    message, _ = chat.reply(request)
    candidate = {"content": {"role": "model", "parts": _parts(message)}, "finishReason": "STOP", "index": 0}
    return Response(200, {"candidates": [candidate], "modelVersion": chat.MODEL, "responseId": digest(message)[:12]})


@reading_request()
def _read(body: dict[str, Any], model: str) -> dict[str, Any] | Response:
    """The request in the form of Chat Completions, or its refusal."""
    body = _camel(body)
    tools = [_camel(tool) for tool in body.get("tools", [])]
    unknown = [
        *(key for key in body if key not in _FIELDS),
        *(k for tool in tools for k in tool if k != "functionDeclarations"),
    ]
    unknown += [key for content in body.get("contents", []) for key in content if key not in ("role", "parts")]
    if unknown:
        return _refusal(f'Invalid JSON payload received. Unknown name "{unknown[0]}": Cannot find field.')
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": text_of(body.get("systemInstruction", {}).get("parts"))}
    ]
    unsigned = False
    for content in body["contents"]:
        parts = [_camel(part) for part in content["parts"]]
        added = _as_messages(content.get("role", "user"), parts)
        if added[0]["role"] == "tool" and len(added) != len(messages[-1].get("tool_calls") or []):
            return _refusal(
                "Please ensure that the number of function response parts is equal to the number of function call "
                "parts of the function call turn."
            )
        first_call = next((part for part in parts if "functionCall" in part), None)
        # Only the steps since the last question are checked.
        unsigned = added[0]["role"] != "user" and (
            unsigned or bool(first_call and "thoughtSignature" not in first_call)
        )
        messages += added
    if unsigned and not model.startswith("gemini-2"):
        return _refusal("Function call is missing a thought_signature in functionCall parts.")
    config = _camel(_camel(body.get("toolConfig", {})).get("functionCallingConfig", {}))
    declared = [_camel(function) for tool in tools for function in tool["functionDeclarations"]]
    request: dict[str, Any] = {
        "messages": messages,
        "tools": [
            chat_tool(
                f["name"], f.get("description"), f.get("parametersJsonSchema") or _lower_types(f.get("parameters"))
            )
            for f in declared
            if f["name"] in config.get("allowedFunctionNames", [f["name"]])
        ],
        "tool_choice": {"ANY": "required", "NONE": "none"}.get(config.get("mode", "").upper(), "auto"),
    }
    if _camel(body.get("generationConfig", {})).get("responseMimeType", "text/plain") != "text/plain":
        request["response_format"] = {"type": "json_object"}
    if problem := first_problem(request):
        return _refusal(problem.message)
    return request


def _as_messages(role: str, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A call may have no id here, so calls and results pair by position."""
    if results := [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]:
        return [{"role": "tool", "tool_call_id": str(i), "content": json.dumps(r)} for i, r in enumerate(results)]
    asked = [part["functionCall"] for part in parts if "functionCall" in part]
    calls = [chat_call(str(position), call["name"], call.get("args", {})) for position, call in enumerate(asked)]
    return [
        {"role": "assistant" if role == "model" else "user", "content": text_of(parts), "tool_calls": calls or None}
    ]


def _lower_types(schema: Any) -> Any:
    """OpenAPI-style schemas spell types in capitals."""
    if not isinstance(schema, dict):
        return schema
    return {k: v.lower() if k == "type" and isinstance(v, str) else _lower_types(v) for k, v in schema.items()}


def _parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    if "tool_calls" not in message:
        return [{"text": message["content"]}]
    functions = [call["function"] for call in message["tool_calls"]]
    parts: list[dict[str, Any]] = [
        {"functionCall": {"name": f["name"], "args": json.loads(f["arguments"])}} for f in functions
    ]
    parts[0]["thoughtSignature"] = signature(functions)
    return parts

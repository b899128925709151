"""What Gemini's generateContent refuses. Each function yields the texts of its errors."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic.alias_generators import to_camel

from ...history.tool_rules import tool_problems
from .common import signature

_FIELDS = {"contents", "tools", "toolConfig", "systemInstruction", "generationConfig", "safetySettings", "model"}
_DECLARATION = {
    "name",
    "description",
    "parameters",
    "parametersJsonSchema",
    "response",
    "responseJsonSchema",
    "behavior",
}
_CALL = {"id", "name", "args"}
_RESULT = {"id", "name", "response", "parts", "willContinue", "scheduling"}
_ONLY_IN_JSON_SCHEMA = ("additionalProperties", "$schema", "$ref", "$defs", "const")
_MODES = ("AUTO", "ANY", "NONE", "VALIDATED", "MODE_UNSPECIFIED")
_COUNTS_DIFFER = (
    "Please ensure that the number of function response parts is equal to the number of function call parts of the "
    "function call turn."
)


def camel(value: dict[str, Any]) -> dict[str, Any]:
    """Google's APIs take field names in either spelling."""
    return {to_camel(key) if "_" in key else key: item for key, item in value.items() if item is not None}


def declarations_of(body: dict[str, Any]) -> list[dict[str, Any]]:
    return [camel(function) for tool in body.get("tools", []) for function in camel(tool)["functionDeclarations"]]


def calling_config(body: dict[str, Any]) -> dict[str, Any]:
    return camel(camel(body.get("toolConfig", {})).get("functionCallingConfig", {}))


def held_in(content: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    """The calls or the results in a content's parts."""
    return [camel(part[kind]) for part in map(camel, content["parts"]) if kind in part]


def signature_for(call: dict[str, Any]) -> str:
    return signature(call["name"])  # not the arguments, since a client may turn 1 into 1.0


def faults(body: dict[str, Any], model: str) -> Iterator[str]:
    yield from _unknown(body, _FIELDS)
    for tool in body.get("tools", []):
        yield from _unknown(camel(tool), {"functionDeclarations"})
    yield from _declaration_faults(declarations_of(body))
    if (mode := calling_config(body).get("mode", "AUTO")).upper() not in _MODES:
        yield f"Invalid value at 'tool_config.function_calling_config.mode', {json.dumps(mode)}"
    for index, content in enumerate(body["contents"]):
        yield from _content_faults(f"contents[{index}]", content)
    yield from _pairing_faults(body["contents"])
    if not re.match(r"gemini-[12]\b", model):
        yield from _signature_faults(body["contents"])


def _unknown(names: Iterable[str], known: set[str]) -> Iterator[str]:
    for name in names:
        if name not in known:
            yield f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'


def _declaration_faults(declarations: list[dict[str, Any]]) -> Iterator[str]:
    for function in declarations:
        yield from _unknown(function, _DECLARATION)
        if "parameters" in function and "parametersJsonSchema" in function:
            yield "parameters_json_schema must not be set when parameters is set."
        yield from _unknown((key for key in function.get("parameters", {}) if key in _ONLY_IN_JSON_SCHEMA), set())
    for problem in tool_problems([{"function": function} for function in declarations], "gemini"):
        yield f"Invalid function name. {problem.repair}" if problem.rule == "tool_name" else problem.message


def _content_faults(place: str, content: dict[str, Any]) -> Iterator[str]:
    yield from _unknown(content, {"role", "parts"})
    # Google's own examples have sent results under the last two roles.
    if (content.get("role") or "user") not in ("user", "model", "tool", "function"):
        yield "Please use a valid role: user, model."
    for position, part in enumerate(map(camel, content["parts"])):
        yield from _unknown(part.keys() & {"type"}, set())  # the mark of another protocol's block
        for kind, known, field in (("function_call", _CALL, "args"), ("function_response", _RESULT, "response")):
            held = camel(part.get(to_camel(kind), {}))
            yield from _unknown(held, known)
            if not isinstance(held.get(field, {}), dict):
                yield f"Invalid value at '{place}.parts[{position}].{kind}.{field}' (type.googleapis.com/google.protobuf.Struct)"


def _pairing_faults(contents: list[Any]) -> Iterator[str]:
    calls: list[dict[str, Any]] = []
    for content in contents:
        results = held_in(content, "functionResponse")
        if results and not calls:
            yield "Please ensure that function response turn comes immediately after a function call turn."
        if len(results) != len(calls) or (results and content.get("role") == "model"):
            yield _COUNTS_DIFFER
        yield from _mismatches(calls, results)
        calls = held_in(content, "functionCall")
    if calls:
        yield _COUNTS_DIFFER


def _mismatches(calls: list[dict[str, Any]], results: list[dict[str, Any]]) -> Iterator[str]:
    """Google documents this rule, but its service has no error for it, so the words are ours."""
    for field in ("name", "id"):
        asked = Counter(call[field] for call in calls if call.get(field))
        for value in asked - Counter(result.get(field) for result in results):
            yield (
                f"No functionResponse repeats the {field} {value!r} of its functionCall. "
                "Live Gemini may give an empty reply in place of this error."
            )


def _signature_faults(contents: list[Any]) -> Iterator[str]:
    """Only the first call of each step since the last question is checked."""
    first_calls: list[dict[str, Any]] = []
    for content in contents:
        if content.get("role") == "model":
            first_calls += [part for part in map(camel, content["parts"]) if "functionCall" in part][:1]
        elif not held_in(content, "functionResponse"):
            first_calls = []
    for part in first_calls:
        given = part.get("thoughtSignature")
        if not given:
            yield "Function call is missing a thought_signature in functionCall parts."
        # A real model's signature can't be checked here. Ours are the ones in hex digits.
        elif re.fullmatch("[0-9a-f]+", given) and given != signature_for(part["functionCall"]):
            yield "Corrupted thought signature."

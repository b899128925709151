"""What OpenAI's Responses API refuses."""

import re
from collections.abc import Iterator
from typing import Any

from ...history.tool_rules import tool_problems
from ..server import Response, refusal
from .common import NO_STREAMING, is_text_or_parts, signature

_MISPLACED_FIELDS = ("messages", "reasoning_effort", "thinking", "response_format", "max_tokens")
_NEEDED = {"function_call": ("call_id", "name", "arguments"), "function_call_output": ("call_id", "output")}
_OUR_REASONING = re.compile("rs_([0-9a-f]{8})")
_AFTER_OUR_REASONING = re.compile(r"(?:fc|msg)_([0-9a-f]{8})_\d+")


def refusals(body: dict[str, Any]) -> Iterator[Response]:
    yield from _field_refusals(body)
    yield from _tool_refusals(body.get("tools") or [])
    items = items_of(body)
    for index, item in enumerate(items):
        yield from _item_refusals(f"input[{index}]", item)
    yield from _reasoning_refusals(items)


def items_of(body: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]


def _missing(place: str) -> Response:
    return refusal(400, f"Missing required parameter: '{place}'.", "missing_required_parameter", place)


def _unknown(place: str) -> Response:
    return refusal(400, f"Unknown parameter: '{place}'.", "unknown_parameter", place)


def _wrong_type(place: str, expected: str) -> Response:
    return refusal(400, f"Invalid type for '{place}': expected {expected}.", "invalid_type", place)


def _field_refusals(body: dict[str, Any]) -> Iterator[Response]:
    if body.get("stream"):
        yield refusal(400, NO_STREAMING)
    if body.get("previous_response_id"):
        yield refusal(400, "The practice provider stores nothing. Send the whole history as `input`.")
    if "input" not in body:
        yield _missing("input")
    yield from (_unknown(field) for field in _MISPLACED_FIELDS if field in body)
    choice = body.get("tool_choice") or "auto"
    if isinstance(choice, dict):
        if choice["type"] == "function" and "name" not in choice:
            yield _missing("tool_choice.name")
    elif choice not in ("none", "auto", "required"):
        why = f"Invalid value: {choice!r}. Supported values are: 'none', 'auto', and 'required'."
        yield refusal(400, why, "invalid_value", "tool_choice")


def _tool_refusals(tools: list[Any]) -> Iterator[Response]:
    for index, tool in enumerate(tools):
        yield from (_missing(f"tools[{index}].{field}") for field in ("type", "name") if field not in tool)
    for problem in tool_problems([{"type": "function", "function": tool} for tool in tools], "openai"):
        place = problem.field.replace(".function", "")
        if problem.rule == "tool_name":
            why = "string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'."
            yield refusal(400, f"Invalid '{place}': {why}", "invalid_value", place)
        elif problem.rule == "strict_required":
            yield refusal(400, f"Invalid schema for function {problem.subject}", "invalid_function_parameters", place)
        else:
            yield refusal(400, problem.message, "invalid_function_parameters", place)


def _item_refusals(place: str, item: dict[str, Any]) -> Iterator[Response]:
    if "tool_calls" in item:
        yield _unknown(f"{place}.tool_calls")
    if item.get("role") == "tool":
        supported = "'assistant', 'system', 'developer', and 'user'"
        yield refusal(400, f"Invalid value: 'tool'. Supported values are: {supported}.", "invalid_value", place)
    kind = item.get("type", "message")
    yield from (_missing(f"{place}.{field}") for field in _NEEDED.get(kind, ()) if field not in item)
    if kind == "function_call" and not isinstance(item["arguments"], str):
        yield _wrong_type(f"{place}.arguments", "a string")
    if kind == "function_call_output" and not is_text_or_parts(item["output"]):
        yield _wrong_type(f"{place}.output", "a string or an array of content parts")


def _reasoning_refusals(items: list[dict[str, Any]]) -> Iterator[Response]:
    """Reasoning and what followed it go back together. Only the stand-in's own ids show that some was dropped."""
    seen: set[str] = set()
    for item, following in zip(items, [*items[1:], {}], strict=False):
        item_id, kind = str(item.get("id")), item.get("type")
        if (mark := _AFTER_OUR_REASONING.fullmatch(item_id)) and f"rs_{mark[1]}" not in seen:
            why = (
                f"Item '{item_id}' of type '{kind}' was provided without its required 'reasoning' item: 'rs_{mark[1]}'."
            )
            yield refusal(400, why, param="input")
        if kind != "reasoning":
            continue
        seen.add(item_id)
        is_models = following.get("role") == "assistant" and following.get("id")  # and not a rebuilt message
        if not is_models and following.get("type") not in ("function_call", "reasoning"):
            why = f"Item '{item_id}' of type 'reasoning' was provided without its required following item."
            yield refusal(400, why, param="input")
        mark = _OUR_REASONING.fullmatch(item_id)
        if mark and item.get("encrypted_content") not in (None, signature(mark[1])):
            why = f"The encrypted content for item {item_id} could not be verified."
            yield refusal(400, why, "invalid_encrypted_content")

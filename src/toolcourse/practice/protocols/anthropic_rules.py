"""What Anthropic's Messages API refuses. Each function yields the texts of its errors."""

import re
from collections.abc import Iterator
from typing import Any

from .common import NO_STREAMING, is_text_or_parts, signature

_NAME = "^[a-zA-Z0-9_-]{1,64}$"
_OUR_CALL_ID = re.compile("toolu_[0-9a-f]{8}")
_THINKING = ("thinking", "redacted_thinking")
_CHOICES = ("auto", "any", "tool", "none")
_MISPLACED_FIELDS = (
    "input",
    "contents",
    "reasoning",
    "reasoning_effort",
    "response_format",
    "parallel_tool_calls",
    "disable_parallel_tool_use",
)
_MODEL = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:-(\d\d?)\b)?")
_NEVER_FORCED = ("claude-fable-", "claude-mythos-", "claude-opus-5-5")
_CHANGED_THINKING = "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."


def faults(body: dict[str, Any]) -> Iterator[str]:
    yield from _field_faults(body)
    yield from _tool_faults(body.get("tools") or [])
    yield from _strict_faults([tool for tool in body.get("tools") or [] if tool.get("strict")])
    yield from _option_faults(body)
    for index, message in enumerate(body["messages"]):
        yield from _message_faults(f"messages.{index}", message)
    yield from _pairing_faults(body["messages"])
    yield from _dropped_thinking(body["messages"], _thinking_type(body))


def blocks_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or [])


def _thinking_type(body: dict[str, Any]) -> str:
    return (body.get("thinking") or {"type": "disabled"})["type"]


def _call_ids(message: dict[str, Any]) -> list[str]:
    return [block["id"] for block in blocks_of(message) if block["type"] == "tool_use"]


def _is_ours(message: dict[str, Any]) -> bool:
    return any(map(_OUR_CALL_ID.fullmatch, _call_ids(message)))


def _field_faults(body: dict[str, Any]) -> Iterator[str]:
    if body.get("stream"):
        yield NO_STREAMING
    yield from (f"{field}: Field required" for field in ("messages", "max_tokens") if field not in body)
    yield from (f"{field}: Extra inputs are not permitted" for field in _MISPLACED_FIELDS if field in body)


def _tool_faults(tools: list[Any]) -> Iterator[str]:
    for index, tool in enumerate(tools):
        if tool.get("type") == "function":
            yield f"tools.{index}: Input tag 'function' found using 'type' does not match any of the expected tags"
        place = f"tools.{index}.custom"
        yield from (f"{place}.{field}: Field required" for field in ("input_schema", "name") if field not in tool)
        if "parameters" in tool:
            yield f"{place}.parameters: Extra inputs are not permitted"
        if not re.fullmatch(_NAME, tool["name"]):
            yield f"{place}.name: String should match pattern '{_NAME}'"


def _strict_faults(tools: list[Any]) -> Iterator[str]:
    """Nested parameters count too on the real service, so this refuses less than it does."""
    optional = unions = 0
    for schema in (tool["input_schema"] for tool in tools):
        for name, about in schema.get("properties", {}).items():
            optional += name not in schema.get("required", [])
            unions += "anyOf" in about or isinstance(about.get("type"), list)
    for what, count, limit in (
        ("strict tools", len(tools), 20),
        ("optional parameters in strict tools", optional, 24),
        ("parameters with union types in strict tools", unions, 16),
    ):
        if count > limit:
            yield f"Too many {what} ({count}). The limit is {limit}."


def _option_faults(body: dict[str, Any]) -> Iterator[str]:
    model, thinking = str(body.get("model")), _thinking_type(body)
    if named := _MODEL.match(model):
        version = int(named[1]), int(named[2] or 0)
        if thinking == "enabled" and version >= (4, 7):
            yield (
                '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive" and '
                '"output_config.effort" to control thinking behavior.'
            )
        if thinking == "adaptive" and version <= (4, 5):
            yield "adaptive thinking is not supported on this model"
    choice = body.get("tool_choice") or {"type": "auto"}
    if not isinstance(choice, dict):
        yield "tool_choice: Input should be an object"
    elif choice["type"] not in _CHOICES:
        yield f"tool_choice: Input tag {choice['type']!r} found using 'type' does not match any of the expected tags"
    elif choice["type"] in ("any", "tool"):
        if thinking == "enabled":
            yield "Thinking may not be enabled when tool_choice forces tool use."
        if model.startswith(_NEVER_FORCED):
            yield 'tool_choice: type "tool" and "any" are not supported for this model.'


def _message_faults(place: str, message: dict[str, Any]) -> Iterator[str]:
    if "tool_calls" in message:
        yield f"{place}.tool_calls: Extra inputs are not permitted"
    if message["role"] not in ("user", "assistant"):
        yield f'messages: Unexpected role "{message["role"]}". Allowed roles are "user" or "assistant"'
    is_ours = _is_ours(message)
    for position, block in enumerate(blocks_of(message)):
        kind = block["type"]
        block_place = f"{place}.content.{position}.{kind}"
        if kind == "thinking" and _was_changed(block, is_ours):
            yield _CHANGED_THINKING
        if kind == "tool_use" and not isinstance(block.get("input"), dict):
            yield f"{block_place}.input: Input should be an object"
        if kind == "tool_result" and message["role"] != "user":
            yield f"{place}: `tool_result` blocks can only be in `user` messages"
        if kind == "tool_result":
            yield from _result_faults(block_place, block)


def _was_changed(thinking: dict[str, Any], is_ours: bool) -> bool:
    """A real model's signature can't be checked here, so only a missing one or one of ours is refused."""
    given = thinking.get("signature") or ""
    can_check = is_ours or re.fullmatch("[0-9a-f]*", given) is not None
    return can_check and given != signature(thinking["thinking"])


def _result_faults(place: str, result: dict[str, Any]) -> Iterator[str]:
    if "tool_use_id" not in result:
        yield f"{place}.tool_use_id: Field required"
    if result.get("content") is not None and not is_text_or_parts(result["content"]):
        yield f"{place}.content: Input should be a string or a list of content blocks"
    if result.get("status") and result.get("is_error") is not None:
        yield f"{place}: `status` and `is_error` cannot be sent together"


def _pairing_faults(messages: list[Any]) -> Iterator[str]:
    """Results come in the very next message, all together, and before any text."""
    called: list[str] = []
    for index, message in enumerate(messages):
        answered: set[str] = set()
        for position, block in enumerate(blocks_of(message)):
            if block["type"] != "tool_result":
                continue
            place, call_id = f"messages.{index}.content.{position}", block["tool_use_id"]
            if call_id not in called:
                yield (
                    f"{place}: unexpected `tool_use_id` found in `tool_result` blocks: {call_id}. Each `tool_result` "
                    "block must have a corresponding `tool_use` block in the previous message."
                )
            if call_id in answered:
                yield f"{place}: each tool_use must have a single result. Found multiple with id: {call_id}"
            if position == len(answered):  # only results stand before this one
                answered.add(call_id)
        yield from _unanswered(index - 1, [call_id for call_id in called if call_id not in answered])
        called = _call_ids(message)
    yield from _unanswered(len(messages) - 1, called)


def _unanswered(index: int, call_ids: list[str]) -> Iterator[str]:
    if call_ids:
        yield (
            f"messages.{index}: `tool_use` ids were found without `tool_result` blocks immediately after: "
            f"{', '.join(call_ids)}. Each `tool_use` block must have a corresponding `tool_result` block in the next "
            "message."
        )


def _dropped_thinking(messages: list[Any], thinking: str) -> Iterator[str]:
    """A real model may skip thinking, except in the first step of manual thinking. The stand-in never skips it."""
    steps: list[int] = []  # the messages with calls since the last question
    for index, message in enumerate(messages):
        if _call_ids(message):
            steps.append(index)
        elif message["role"] == "user" and all(block["type"] != "tool_result" for block in blocks_of(message)):
            steps = []
    for index in steps if thinking != "disabled" else []:
        has_thought = _is_ours(messages[index]) or (thinking == "enabled" and index == steps[0])
        first = blocks_of(messages[index])[0]["type"]
        if has_thought and first not in _THINKING:
            yield (
                f"messages.{index}.content.0.type: Expected `thinking` or `redacted_thinking`, but found `{first}`. "
                "When `thinking` is enabled, a final `assistant` message must start with a thinking block."
            )

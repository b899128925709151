"""Rules for messages that only some providers have."""

import re
from collections.abc import Iterator
from typing import Any

from .message_rules import function_calls, is_blank, is_content, says_nothing
from .problem import PUT_BACK_WHOLE, Problem, quoted
from .reading import calls_of, function_of, parsed
from .request_rules import LLAMA_CPP, is_thinking
from .shapes import Entry

_REFUSED_FIELDS = {"groq": "annotations", "mistral": "reasoning_content"}
_OPENAI_PARTS = {"user": ("text", "image_url", "input_audio", "file"), "assistant": ("text", "refusal")}
_ID_FORMS = {
    "openai": (re.compile(".{0,40}", re.DOTALL), "at most 40 characters"),
    "mistral": (re.compile("[a-zA-Z0-9]{9}"), "exactly 9 letters or digits"),
}


def provider_problems(request: dict[str, Any], entries: list[Entry], provider: str | None) -> Iterator[Problem]:
    if provider is None:
        return
    entries = [entry for entry in entries if "role" in entry.message and not is_blank(entry.message)]
    if is_thinking(request, provider):
        yield from _dropped_reasoning(request, entries)
    if provider == "gemini" and not re.search(r"gemini-[12]\b", str(request.get("model"))):
        yield from _dropped_signatures(entries)
    for entry in entries:
        yield from _field_problems(entry.at, entry.message, provider)
        if "tool_calls" in entry.message:
            yield from _call_problems(entry.at, entry.message, provider)


def _dropped_reasoning(request: dict[str, Any], entries: list[Entry]) -> Iterator[Problem]:
    if "model" in request or "tools" in request:
        has_tools = bool(request.get("tools"))
    else:  # a bare history doesn't say whether tools were offered, but a call in it shows that they were
        has_tools = any(calls_of(entry.message) for entry in entries)
    for index, message, _ in entries if has_tools else []:
        if message["role"] == "assistant" and not isinstance(message.get("reasoning_content"), str):
            why = "Thinking is on and tools are in use, but this assistant message has no `reasoning_content`."
            if not calls_of(message):
                why += " DeepSeek documents this rule for plain answers too, though it doesn't always enforce it."
            yield Problem(index, "dropped_reasoning", why, PUT_BACK_WHOLE)


def _dropped_signatures(entries: list[Entry]) -> Iterator[Problem]:
    """Gemini 3 checks the first call of each step since the last user message."""
    questions = [number for number, entry in enumerate(entries) if entry.message["role"] == "user"]
    for index, message, _ in entries[max(questions, default=0) :]:
        calls = calls_of(message)
        if calls and not _signature_of(calls[0]):
            why = "The first call has no `extra_content.google.thought_signature`, which Gemini 3 requires."
            repair = f'{PUT_BACK_WHOLE} If another model made the call, use "skip_thought_signature_validator".'
            yield Problem(index, "dropped_signature", why, repair)


def _signature_of(call: dict[str, Any]) -> Any:
    value: Any = call
    for key in ("extra_content", "google", "thought_signature"):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _field_problems(index: int, message: dict[str, Any], provider: str) -> Iterator[Problem]:
    role, content = message["role"], message.get("content")
    if (field := _REFUSED_FIELDS.get(provider)) and field in message:
        why = f"{provider} refuses the field `{field}`."
        yield Problem(index, "refused_field", why, "Remove that field from this message.")
    if provider == "deepseek" and role == "developer":
        yield Problem(index, "refused_role", "deepseek refuses the role 'developer'.", "Set its role to 'system'.")
    if provider == "ollama" and role == "assistant" and says_nothing(message):
        why = "This assistant message has only reasoning, which ollama refuses."
        yield Problem(index, "only_reasoning", why, 'Set its content to "".')
    if provider == "openai" and isinstance(content, list) and is_content(content, role):
        unfit = [part["type"] for part in content if part["type"] not in _OPENAI_PARTS.get(role, ("text",))]
        if unfit:
            why = f"openai refuses a part of type {quoted(unfit[0])} in a message with the role {role!r}."
            repair = "Keep only text here. Send an image or a file in a user message, after any results."
            yield Problem(index, "refused_part", why, repair)


def _call_problems(index: int, message: dict[str, Any], provider: str) -> Iterator[Problem]:
    calls = function_calls(message)
    if provider == "openai" and any(call.get("type") is None for call in calls):
        why = "A call has no `type`, which openai requires."
        yield Problem(index, "no_type", why, 'Add "type": "function" to each call.')
    if provider in _ID_FORMS:
        form, in_words = _ID_FORMS[provider]
        unfit = [call["id"] for call in calls if isinstance(call.get("id"), str) and not form.fullmatch(call["id"])]
        if unfit:
            why = f"The id {quoted(unfit[0])} doesn't suit {provider}, which takes {in_words}."
            yield Problem(index, "id_form", why, "Give each such call an id that fits, and its result the same one.")
    if provider in ("ollama", "vllm", *LLAMA_CPP):
        for function in map(function_of, calls):
            name, arguments = quoted(function.get("name")), function.get("arguments")
            if isinstance(arguments, str) and not isinstance(parsed(arguments), dict):
                why = f"The arguments of the call to {name} don't parse as a JSON object, which {provider} requires."
                repair = 'Store "{}" in each such call, and describe the fault in its result.'
                yield Problem(index, "unparsable_arguments", why, repair)

"""Recognise messages that were written for another protocol or library."""

from typing import Any

ANTHROPIC = "Anthropic's Messages API"
RESPONSES = "OpenAI's Responses API"
GEMINI = "Gemini's generateContent"
LANGCHAIN = "LangChain"
LANGCHAIN_TYPES = {"HumanMessage": "human", "AIMessage": "ai", "SystemMessage": "system", "ToolMessage": "tool"}
_RESPONSES_ITEMS = ("function_call", "function_call_output", "reasoning")


def protocol_of_request(request: dict[str, Any]) -> str | None:
    if "input" in request:
        return RESPONSES
    if "contents" in request:
        return GEMINI
    return None


def protocol_of(message: Any) -> str | None:
    """Whose message this is, or None if nothing says that it isn't Chat Completions'."""
    if isinstance(message, list):  # such as `response.output`, appended whole
        return next(filter(None, (protocol_of(item) for item in message if not isinstance(item, list))), None)
    fields = fields_of(message)
    if "parts" in fields and "content" not in fields:
        return "Pydantic AI" if "kind" in fields else GEMINI
    if "role" not in fields:
        kind = fields.get("type")
        if type(message).__name__ in LANGCHAIN_TYPES or kind in LANGCHAIN_TYPES.values() or "lc" in fields:
            return LANGCHAIN
        if kind in _RESPONSES_ITEMS or fields.get("object") == "response":
            return RESPONSES
        return GEMINI if "candidates" in fields else _protocol_of_part(fields)
    if isinstance(fields.get("content"), list):
        return next(filter(None, map(_protocol_of_part, fields["content"])), None)
    if isinstance(fields.get("tool_calls"), list) and any(map(_is_native_ollama_call, fields["tool_calls"])):
        return "Ollama's own /api/chat"
    return None


def fields_of(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else dict(getattr(value, "__dict__", {}))


def _protocol_of_part(part: Any) -> str | None:
    fields = fields_of(part)
    kind = fields.get("type")
    # Mistral has `thinking` parts too, but without a signature.
    if kind in ("tool_use", "tool_result", "redacted_thinking") or (kind == "thinking" and "signature" in fields):
        return ANTHROPIC
    if kind in ("tool-call", "tool-result"):
        return "Vercel's AI SDK"
    if kind in ("input_text", "output_text", "input_image"):
        return RESPONSES
    return "Amazon Bedrock's Converse API" if "toolUse" in fields or "toolResult" in fields else None


def _is_native_ollama_call(call: Any) -> bool:
    fields = fields_of(call)
    arguments = fields_of(fields.get("function")).get("arguments")
    return isinstance(arguments, dict) and "id" not in fields and "type" not in fields


def how_to_convert(protocol: str) -> str:
    if protocol == LANGCHAIN:
        return "Convert with `langchain_core.messages.convert_to_openai_messages`."
    return (
        "For Chat Completions, put text in `content`, calls in an assistant message's `tool_calls`, and each result "
        "in a message of its own with the role 'tool'."
    )

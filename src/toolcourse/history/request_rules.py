"""Rules for a request's options."""

import re
from collections.abc import Iterator
from typing import Any

from .problem import Problem, quoted
from .reading import function_of
from .tool_rules import tool_problems

LLAMA_CPP = ("llamacpp", "local")
WITH_OWN_RULES = ("practice", "deepseek", "openai", "ollama", *LLAMA_CPP, "gemini", "groq", "mistral", "vllm")
PROVIDERS = (*WITH_OWN_RULES, "openrouter", "custom")
_THINKING_SWITCHES = ("thinking", "think", "enable_thinking", "chat_template_kwargs", "reasoning")
_SDK_KEYWORDS = ("stream", "timeout", "extra_headers", "extra_query")
_RESPONSES_ONLY = re.compile(r"gpt-6(\.\d+)?-astra|gpt-6\.1-(sol|terra)|gpt-6\.2-sol")
_CHOICES = 'Use "auto", "none", "required" or {"type": "function", "function": {"name": ...}}.'


def is_thinking(request: dict[str, Any], provider: str | None) -> bool:
    """Whether DeepSeek's thinking rules are in force. The practice provider has them too, but off by default."""
    if provider not in ("deepseek", "practice"):
        return False
    if isinstance(request.get("thinking"), dict):
        return bool(request["thinking"].get("type") != "disabled")
    if request.get("reasoning_effort"):
        return bool(request["reasoning_effort"] != "none")
    return provider == "deepseek" and request.get("model") != "deepseek-chat"


def request_problems(request: dict[str, Any], provider: str | None) -> Iterator[Problem]:
    if not request["messages"]:
        yield Problem(None, "shape", "There are no messages.", "Start with a user message.")
    tools = request.get("tools") or []
    if not isinstance(tools, list):
        yield Problem(None, "shape", "`tools` is not a list.", "Put the tool in a list, even if it is the only one.")
        return
    yield from tool_problems(tools, provider)
    if problem := _choice_problem(request, tools, provider):
        yield problem
    for field in _unknown_fields(request, provider):
        why = f"{provider} refuses fields that it doesn't know, and {quoted(field)} is one."
        advice = "For thinking, use `reasoning_effort`." if field in _THINKING_SWITCHES else "Check the spelling."
        yield Problem(None, "unknown_field", why, f"Remove it. {advice}", field, field)
    response_format = request.get("response_format")
    if provider == "deepseek" and isinstance(response_format, dict) and response_format.get("type") == "json_schema":
        why = "deepseek refuses a `response_format` of type json_schema."
        repair = 'Use {"type": "json_object"}, and describe the shape in the prompt.'
        yield Problem(None, "response_format", why, repair)
    if provider == "openai":
        yield from _openai_reasoning_problems(str(request.get("model")), request.get("reasoning_effort"), bool(tools))


def _choice_problem(request: dict[str, Any], tools: list[Any], provider: str | None) -> Problem | None:
    choice = request.get("tool_choice")
    is_ignored = provider == "ollama" or (provider in LLAMA_CPP and not isinstance(choice, str))
    if is_ignored or choice in (None, "auto", "none"):
        return None
    named = function_of(choice).get("name")
    kind = choice.get("type") if isinstance(choice, dict) else None
    words = ("required",) if provider == "openai" else ("required", "any")
    if not (choice in words or named or kind in ("allowed_tools", "custom")):
        return Problem(None, "unknown_choice", f"`tool_choice` is {quoted(choice)}.", _CHOICES, field="tool_choice")
    offered = [function_of(tool).get("name") for tool in tools]
    # A tool whose name can't be read is reported already, and may be the one that is meant.
    if named and named not in offered and all(offered):
        why = f"`tool_choice` names {quoted(named)}, which is not in `tools`."
        return Problem(None, "unknown_choice", why, "Name a tool that the request offers.", field="tool_choice")
    if is_thinking(request, provider):
        why = '`tool_choice` is neither "auto" nor "none" while thinking is on.'
        return Problem(None, "forced_while_thinking", why, 'Turn thinking off for this request, or use "auto".')
    return None


def _unknown_fields(request: dict[str, Any], provider: str | None) -> list[str]:
    if provider == "openai":
        from openai.types.chat.completion_create_params import CompletionCreateParamsBase  # slow to import

        known = {*CompletionCreateParamsBase.__annotations__, *_SDK_KEYWORDS}
        return [field for field in request if field not in known]
    if provider in ("gemini", "groq", "mistral"):  # each has fields of its own, so only other servers' are sure
        return [field for field in request if field in _THINKING_SWITCHES]
    return []


def _openai_reasoning_problems(model: str, effort: Any, has_tools: bool) -> Iterator[Problem]:
    if effort and model.startswith(("gpt-3", "gpt-4")):
        field = "reasoning_effort"
        yield Problem(None, "unknown_field", f"{model} does not reason.", f"Remove `{field}`.", field, field)
    reasons = effort != "none" and model.startswith(("gpt-5.6", "gpt-6"))
    reasons_if_asked = effort not in (None, "none") and model.startswith(("gpt-5.4", "gpt-5.5"))
    if has_tools and _RESPONSES_ONLY.match(model):
        why = f"{model} takes tools only through the Responses API."
        yield Problem(None, "responses_only", why, "Use `client.responses.create`, or another model.")
    elif has_tools and (reasons or reasons_if_asked):
        why = f"{model} takes tools in Chat Completions only with reasoning off."
        yield Problem(None, "tools_with_reasoning", why, 'Send reasoning_effort="none".', model)

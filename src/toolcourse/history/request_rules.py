"""Rules for a request's tools and options."""

import re
from collections.abc import Iterator
from typing import Any

from .problem import Problem, quoted
from .reading import function_of

PROVIDERS = (
    "practice",
    "deepseek",
    "openai",
    "ollama",
    "llamacpp",
    "gemini",
    "groq",
    "mistral",
    "openrouter",
    "vllm",
    "custom",
)
TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_NO_THINKING_FIELD = ("openai", "gemini", "groq")
_NOT_IN_DEEPSEEK_STRICT = ("minLength", "maxLength", "minItems", "maxItems")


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
    tools = request.get("tools") or []
    if not isinstance(tools, list | tuple):
        yield Problem(None, "shape", "`tools` is not a list.", "Put the tool in a list, even if it is the only one.")
        return
    if not request["messages"]:
        yield Problem(None, "shape", "There are no messages.", "Start with a user message.")
    names: list[Any] = []
    for position, tool in enumerate(tools):
        yield from _tool_problems(tool, f"tools[{position}]", names, provider)
        names.append(function_of(tool).get("name"))

    choice = request.get("tool_choice")
    named = function_of(choice).get("name")
    if named and named not in names:
        why = f"`tool_choice` names {quoted(named)}, which is not in `tools`."
        yield Problem(None, "unknown_choice", why, "Name a tool that the request offers.")
    if isinstance(choice, str) and choice not in ("auto", "none", "required", "any"):
        repair = 'Use "auto", "none", "required" or {"type": "function", "function": {"name": ...}}.'
        yield Problem(None, "unknown_choice", f"`tool_choice` is {quoted(choice)}.", repair)
    if choice not in (None, "auto", "none") and is_thinking(request, provider):
        why = "`tool_choice` forces a call while thinking is on."
        yield Problem(None, "forced_while_thinking", why, 'Turn thinking off for this request, or use "auto".')
    if "thinking" in request and provider in _NO_THINKING_FIELD:
        why = f"`thinking` is DeepSeek's field, and {provider} refuses fields it does not know."
        yield Problem(
            None, "unknown_field", why, "Remove it. This provider's switch is `reasoning_effort`.", "thinking"
        )
    if provider == "openai":
        yield from _openai_reasoning_problems(str(request.get("model")), request.get("reasoning_effort"), bool(tools))


def _openai_reasoning_problems(model: str, effort: Any, has_tools: bool) -> Iterator[Problem]:
    if effort and model.startswith(("gpt-3", "gpt-4")):
        yield Problem(
            None, "unknown_field", f"{model} does not reason.", "Remove `reasoning_effort`.", "reasoning_effort"
        )
    if has_tools and re.match(r"gpt-6(-astra|\.[12])", model):
        why = f"{model} takes tools only through the Responses API."
        yield Problem(None, "responses_only", why, "Use `client.responses.create`, or another model.")
    elif has_tools and effort != "none" and model.startswith(("gpt-5.6", "gpt-6")):
        why = f"{model} takes tools in Chat Completions only with reasoning off."
        yield Problem(None, "tools_with_reasoning", why, 'Send reasoning_effort="none".', model)


def _tool_problems(tool: Any, place: str, earlier_names: list[Any], provider: str | None) -> Iterator[Problem]:
    if isinstance(tool, dict) and tool.get("type") not in (None, "function"):
        return  # a provider's built-in tool
    function = function_of(tool)
    if not function:
        repair = 'Write it as {"type": "function", "function": {"name": ..., "description": ..., "parameters": ...}}.'
        yield Problem(
            None, "shape", f"{place} has no `function` object; other protocols' shapes don't fit here.", repair
        )
        return
    name, schema = function.get("name"), function.get("parameters")
    if not isinstance(name, str) or not TOOL_NAME.fullmatch(name):
        repair = "Use 1 to 64 ASCII letters, digits, `_` and `-`."
        yield Problem(None, "tool_name", f"{place} is named {quoted(name)}.", repair, place)
    elif name in earlier_names and provider in ("deepseek", "practice"):
        yield Problem(None, "repeated_name", f"Two tools are named {quoted(name)}.", "Give each its own name.")
    if schema is not None and not isinstance(schema, dict):
        yield Problem(None, "shape", f"The `parameters` of {place} is not an object.", "Give a JSON Schema as a dict.")
    elif function.get("strict") and provider in ("openai", "deepseek", "practice"):
        yield from _strict_problems(str(name), schema, provider)


def _strict_problems(name: str, schema: Any, provider: str) -> Iterator[Problem]:
    pending: list[tuple[tuple[str, ...], Any]] = [((), schema)]
    while pending:
        path, node = pending.pop()
        if not isinstance(node, dict):
            continue
        about = f"The strict tool {quoted(name)}"
        if isinstance(node.get("properties"), dict):
            required = node.get("required")
            missing = [key for key in node["properties"] if not isinstance(required, list) or key not in required]
            if missing:
                subject = (
                    f"'{name}': In context={path}, 'required' is required to be supplied and to be an array "
                    f"including every key in properties. Missing '{missing[0]}'."
                )
                repair = "List every property in `required`; write an optional one as `anyOf` with null."
                yield Problem(
                    None, "strict_required", f"{about} leaves {quoted(missing[0])} optional.", repair, subject
                )
            if node.get("additionalProperties") is not False:
                repair = 'Set "additionalProperties": false on every object.'
                yield Problem(None, "strict_open", f"{about} allows undeclared fields.", repair)
        if provider == "deepseek":
            for keyword in (keyword for keyword in _NOT_IN_DEEPSEEK_STRICT if keyword in node):
                why = f"{about} uses `{keyword}`, which DeepSeek's strict mode lacks."
                yield Problem(None, "strict_keyword", why, "Remove it, and check the length in your function.")
        pending.append(((*path, "items"), node.get("items")))
        for keyword in ("properties", "$defs", "$def", "anyOf"):
            group = node.get(keyword)
            children = group.items() if isinstance(group, dict) else enumerate(group if isinstance(group, list) else [])
            pending += [((*path, keyword, str(key)), child) for key, child in children]

"""Rules for the tools that a request offers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .problem import Problem, quoted
from .protocols import ANTHROPIC, RESPONSES
from .reading import function_of

_USUAL_NAME = (re.compile(r"[a-zA-Z0-9_-]{1,64}"), "Use 1 to 64 ASCII letters, digits, `_` and `-`.")
_NAMES = {
    "gemini": (
        re.compile(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}"),
        "Start with a letter or `_`, and use up to 128 ASCII letters, digits, `_`, `-`, `.` and `:`.",
    ),
    "ollama": (re.compile(".+"), "Give it a name."),
}
_NOT_IN_DEEPSEEK_STRICT = ("minLength", "maxLength", "minItems", "maxItems")
_DEEPSEEK_FORMATS = ("email", "hostname", "ipv4", "ipv6", "uuid")


def tool_problems(tools: list[Any], provider: str | None) -> Iterator[Problem]:
    names: set[str] = set()
    for position, tool in enumerate(tools):
        if not isinstance(tool, dict) or tool.get("type") in (None, "function"):  # others are a provider's own
            yield from _problems_of(tool, f"tools[{position}]", names, provider)


def _problems_of(tool: Any, place: str, names: set[str], provider: str | None) -> Iterator[Problem]:
    function = function_of(tool)
    if not function:
        repair = 'Write it as {"type": "function", "function": {"name": ..., "description": ..., "parameters": ...}}.'
        yield Problem(None, "shape", f"{place} has no `function` object.{_whose_shape(tool)}", repair, field=place)
        return
    if provider == "openai" and tool.get("type") is None:
        why = f"{place} has no `type`, which openai requires."
        yield Problem(None, "no_type", why, 'Add "type": "function".', field=f"{place}.type")
    name, schema = function.get("name"), function.get("parameters")
    form, repair = _NAMES.get(provider or "", _USUAL_NAME)
    if not isinstance(name, str) or not form.fullmatch(name):
        yield Problem(None, "tool_name", f"{place} is named {quoted(name)}.", repair, field=f"{place}.function.name")
    elif name in names and provider in ("deepseek", "practice"):
        yield Problem(None, "repeated_name", f"Two tools are named {quoted(name)}.", "Give each its own name.")
    names.add(str(name))
    if schema is not None and not isinstance(schema, dict):
        yield Problem(None, "shape", f"The `parameters` of {place} is not an object.", "Give a JSON Schema as a dict.")
    elif function.get("strict") and provider in ("openai", "deepseek", "practice"):
        for problem in _strict_problems(str(name), schema, provider):
            yield replace(problem, field=f"{place}.function.parameters")


def _whose_shape(tool: Any) -> str:
    keys = tool if isinstance(tool, dict) else {}
    if "input_schema" in keys:
        return f" It is written for {ANTHROPIC}."
    return f" It is written for {RESPONSES}." if "name" in keys and "type" in keys else ""


def _strict_problems(name: str, schema: Any, provider: str) -> Iterator[Problem]:
    about = f"The strict tool {quoted(name)}"
    for path, node in _nodes_of(schema):
        if isinstance(node.get("properties"), dict):
            required = node.get("required")
            missing = [key for key in node["properties"] if not isinstance(required, list) or key not in required]
            if missing:
                subject = (
                    f"'{name}': In context={path}, 'required' is required to be supplied and to be an array "
                    f"including every key in properties. Missing '{missing[0]}'."
                )
                why = f"{about} leaves {quoted(missing[0])} optional."
                repair = "List every property in `required`; write an optional one as `anyOf` with null."
                yield Problem(None, "strict_required", why, repair, subject)
        is_object = node.get("type") == "object" or isinstance(node.get("properties"), dict)
        if is_object and node.get("additionalProperties") is not False:
            repair = 'Set "additionalProperties": false on every object.'
            yield Problem(None, "strict_open", f"{about} allows undeclared fields.", repair)
        if provider == "deepseek":
            for what, repair in _lacking_in_deepseek(node):
                why = f"{about} uses {what}, which DeepSeek's strict mode lacks."
                yield Problem(None, "strict_keyword", why, repair)


def _lacking_in_deepseek(node: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for keyword in _NOT_IN_DEEPSEEK_STRICT:
        if keyword in node:
            yield f"`{keyword}`", "Remove it, and check the length in your function."
    if "format" in node and node["format"] not in _DEEPSEEK_FORMATS:
        yield f"the format {quoted(node['format'])}", "Use `pattern` instead, or check the value in your function."
    if isinstance(node.get("type"), list) and "array" in node["type"]:
        yield f"the type {quoted(node['type'])}", "Write it as `anyOf`, with one entry for each type."


def _nodes_of(schema: Any) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    pending: list[tuple[tuple[str, ...], Any]] = [((), schema)]
    seen: set[int] = set()  # a dict may hold itself
    while pending:
        path, node = pending.pop()
        if not isinstance(node, dict) or id(node) in seen:
            continue
        seen.add(id(node))
        yield path, node
        pending.append(((*path, "items"), node.get("items")))
        for keyword in ("properties", "$defs", "$def", "anyOf"):
            group = node.get(keyword)
            children = group.items() if isinstance(group, dict) else enumerate(group if isinstance(group, list) else [])
            pending += [((*path, keyword, str(key)), child) for key, child in children]

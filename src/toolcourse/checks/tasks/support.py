"""What the tasks share: a scripted provider to try loops on, and small readers for a learner's results."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...examples import PYPI_TOOL
from ...history import diagnose
from ...history.reading import function_of
from ...practice.script import script_app
from ...practice.server import Request, Response, local_openai, mounted, refusal
from ...practice.standin import take_turn
from ..marking import attempt, require

MAX_REQUESTS = 25
TOOLS = [PYPI_TOOL]
ANSWER = "[scripted] Here you are."


def user(text: str) -> dict[str, Any]:
    return {"role": "user", "content": text}


def asking(*ids: str, **more: Any) -> dict[str, Any]:
    calls = [{"id": one, "type": "function", "function": {"name": "get_time", "arguments": "{}"}} for one in ids]
    return {"role": "assistant", "content": None, "tool_calls": calls, **more}


def result(call_id: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call_id, "content": '{"time": "12:00"}'}


def parsed(text: Any) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError):
        return None


def error_in(value: Any) -> str:
    """The text of an error result, or "" if the value is not one."""
    return value["error"] if isinstance(value, dict) and isinstance(value.get("error"), str) else ""


def require_error(value: Any, *, when: str, cause: str) -> str:
    require(error_in(value), when=when, expected='a dict like {"error": "some text"}', actual=value, cause=cause)
    return error_in(value)


@dataclass
class Exchange:
    """What happened when a learner's loop met a script."""

    returned: Any = None
    requests: list[dict[str, Any]] = field(default_factory=list)

    @property
    def results(self) -> list[dict[str, Any]]:
        return [
            message for request in self.requests[-1:] for message in request["messages"] if message["role"] == "tool"
        ]


def converse(
    drive: Callable[[Any], Any], replies: list[Any], *, when: str, cause: str, repeat: bool = False
) -> Exchange:
    """Call `drive(client)` on a script. The provider refuses invalid histories, as a real one does."""
    exchange, script = Exchange(), script_app(replies, repeat)

    def app(request: Request) -> Response:
        exchange.requests.append(request.body)
        if len(exchange.requests) > MAX_REQUESTS:
            return refusal(400, f"The check stopped your loop after {MAX_REQUESTS} requests.")
        return script(request)

    with mounted(app) as url, local_openai(url) as client:
        exchange.returned = attempt(lambda: drive(client), when=when, cause=cause)
    return exchange


def accepts(schema: Any, value: Any) -> bool:
    import jsonschema  # slow to import, and few checks need it
    import referencing

    def is_valid() -> bool:
        draft = jsonschema.validators.validator_for(schema)
        draft.check_schema(schema)
        return draft(schema, registry=referencing.Registry()).is_valid(value)  # a `$ref` to a URL is not fetched

    cause = "It is not a valid JSON Schema. Types are spelt string, integer, number, boolean, array and object."
    return attempt(is_valid, when="reading the schema", cause=cause)


def require_tool(tool: dict[str, Any], name: str, parameter: str) -> None:
    """Require a well-formed tool with one required, described string parameter."""
    when, function = "reading the description", function_of(tool)
    problems = diagnose({"messages": [user("Hi")], "tools": [tool]})
    shaped = tool.get("type") == "function" and not problems and function.get("name") == name
    require(
        shaped,
        when=when,
        expected=f"a function tool named {name}",
        actual=tool,
        cause="Compare its nesting with PYPI_TOOL in lesson 01.",
    )
    about, schema = function.get("description"), function.get("parameters") or {}
    require(
        len(str(about).split()) >= 6,
        when=when,
        expected="a sentence or two",
        actual=about,
        cause="Say what the tool does, and when to use it.",
    )
    field = schema.get("properties", {}).get(parameter, {})
    fits = field.get("type") == "string" and schema.get("required") == [parameter] and not accepts(schema, {})
    require(
        fits,
        when=when,
        expected=f"one required string, `{parameter}`",
        actual=schema,
        cause="Check `properties`, `type` and `required`.",
    )
    require(
        field.get("description"),
        when=when,
        expected=f"a description of `{parameter}`",
        actual=field,
        cause="Give its format and an example.",
    )


def stand_in_calls(question: str, *tools: dict[str, Any]) -> list[Any]:
    return take_turn([user(question)], [tool["function"] for tool in tools]).calls

"""A tool: a function, its description for the model, and its limits."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import docstring_parser
import jsonschema_rs
import pydantic
from pydantic.json_schema import GenerateJsonSchema


class ToolError(Exception):
    """A failure whose text is meant for the model. A write raises it only if nothing was changed."""

    def __init__(self, message: str, category: str = "tool_error") -> None:
        super().__init__(message)
        self.category = category


class Tool:
    """A function that the model may ask for. What is left out comes from its signature and docstring.

    `writes` marks a tool that changes something: it needs approval, and runs once for each `key(arguments)`.
    `timeout` is in seconds and `max_result` in characters.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
        parameters: dict[str, Any] | None = None,
        writes: bool = False,
        key: Callable[[dict[str, Any]], Any] | None = None,
        timeout: float = 30,
        max_result: int = 20_000,
        strict: bool | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError("A Tool needs a function. For a JSON description, write Tool(function, **it['function']).")
        self.name: str = name or getattr(function, "__name__", "")
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", self.name):
            raise ValueError(f"{self.name!r} can't name a tool. Pass name= with 1 to 64 letters, digits, _ and -.")
        if timeout <= 0 or max_result < 100:
            raise ValueError(f"{self.name}: give a timeout above 0 seconds and a max_result of 100 or more.")
        self.function, self.writes, self.key = function, writes, key
        self.timeout, self.max_result = timeout, max_result

        docs = docstring_parser.parse(inspect.getdoc(function) or "")
        self._converter = None
        if parameters is None:
            self._converter = _converter_for(function)
            parameters = self._converter.json_schema(schema_generator=_WithoutTitles)
            for param in docs.params:
                if param.description and param.arg_name in parameters["properties"]:
                    parameters["properties"][param.arg_name].setdefault("description", param.description)
        description = (docs.description or "").strip() if description is None else description
        self.schema: dict[str, Any] = {
            "type": "function",
            "function": {"name": self.name, "description": description, "parameters": parameters},
        }
        if strict is not None:
            self.schema["function"]["strict"] = strict
        # JSON Schema lets undeclared fields through unless told not to. We turn that default round.
        closed = {"unevaluatedProperties": False} if "properties" in parameters else {}
        try:
            self._validator = jsonschema_rs.validator_for({**closed, **parameters}, validate_formats=True, offline=True)
        except (ValueError, TypeError, jsonschema_rs.ReferencingError) as error:
            reason = str(error).splitlines()[0]
            raise ValueError(f"{self.name}: `parameters` must be a valid JSON Schema, as a dict. {reason}") from None

    def check(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return the keywords to call the function with, or raise a ToolError that names each bad field."""
        faults = [(error.instance_path, error.message) for error in self._validator.iter_errors(arguments)]
        if not faults:
            try:  # The converter turns "2027-01-02" into a date where the signature asks for one.
                return dict(self._converter.validate_python(arguments) if self._converter else arguments)
            except pydantic.ValidationError as error:
                faults = [(list(fault["loc"]), fault["msg"]) for fault in error.errors()]
        lines = [f"{'.'.join(map(str, path))[:80] or 'arguments'}: {why[-200:]}" for path, why in faults[:10]]
        raise ToolError("; ".join(lines), "invalid_arguments")


def as_tool(given: Any) -> Tool:
    """A Tool, from a plain function or from any object with a Tool's attributes."""
    if isinstance(given, Tool):
        return given
    if hasattr(given, "schema") and hasattr(given, "function"):
        return Tool(given.function, **given.schema["function"], writes=given.writes, timeout=given.timeout)
    return Tool(given)


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _converter_for(function: Callable[..., Any]) -> pydantic.TypeAdapter[Any]:
    """An adapter that reads arguments as `function` would, but returns them instead of running it."""

    def collect(**arguments: Any) -> dict[str, Any]:
        return arguments

    signature = inspect.signature(function, eval_str=True)
    params = signature.parameters.values()
    if any(param.kind in (param.POSITIONAL_ONLY, param.VAR_POSITIONAL) for param in params):
        raise TypeError("A model passes arguments by name. Wrap the function in one without `*args` or `/`.")
    collect.__signature__ = signature  # type: ignore[attr-defined]
    collect.__annotations__ = {param.name: param.annotation for param in params if param.annotation is not param.empty}
    try:
        return pydantic.TypeAdapter(collect)  # type: ignore[arg-type]
    except pydantic.PydanticSchemaGenerationError:
        raise TypeError("A parameter's type has no JSON form. Bind it in a wrapper, or pass parameters=.") from None

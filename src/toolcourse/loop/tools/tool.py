"""A tool: a function, its description for the model, and its limits."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

from .schemas import made_strict, without
from .signature import Signature
from .validation import Validator


class Tool:
    """A function that the model may ask for. What is left out comes from its signature and docstring.

    Arguments bound with `functools.partial` are hidden from the model, and it can't change them.
    `writes` marks a tool that changes something: it needs approval, and runs once for each user message that asks.
    With `key(arguments)`, such as an invoice number, it runs once for each key in the whole history.
    `timeout` is in seconds; None runs the function in the caller's thread. `max_result` is in characters.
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
        timeout: float | None = 30,
        max_result: int = 20_000,
        strict: bool | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError("A Tool needs a function. For a JSON description, write Tool(function, **it['function']).")
        self._signature = Signature(function, read_types=parameters is None)
        self.name: str = name or self._signature.name
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", self.name):
            raise ValueError(f"{self.name!r} can't name a tool. Pass name= with 1 to 64 letters, digits, _ and -.")
        if (timeout is not None and timeout <= 0) or max_result < 100:
            raise ValueError(f"{self.name}: give a timeout above 0 seconds or None, and a max_result of 100 or more.")
        if key is not None and not (writes and callable(key)):
            raise ValueError(f"{self.name}: `key` is a function of the arguments, and it goes with writes=True.")
        self.function, self.writes, self.key = function, writes, key
        self.timeout, self.max_result, self.strict = timeout, max_result, strict
        self.is_async = inspect.iscoroutinefunction(function)
        self.in_callers_thread = timeout is None and not self.is_async

        self._is_derived = parameters is None
        try:
            parameters = self._signature.schema() if parameters is None else without(parameters, self._signature.bound)
            # JSON Schema wants a zone in every time. Python's `datetime` and `time` don't.
            self._validator = Validator(parameters, zone_optional=self._is_derived)
            offered = made_strict(parameters) if strict else parameters
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None
        description = self._signature.description if description is None else description
        about: dict[str, Any] = {"name": self.name, "description": description, "parameters": offered}
        if strict is not None:
            about["strict"] = strict
        self.schema: dict[str, Any] = {"type": "function", "function": about}

    def check(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return the keywords to call the function with, or raise a ToolError that names each bad field."""
        arguments = self._as_meant(arguments)
        self._validator.check(arguments)
        if self.strict and not self._is_derived:  # the model was promised the schema's defaults, not the function's
            arguments = self._validator.with_defaults(arguments)
        return self._signature.convert(arguments)

    def with_defaults(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A copy of the arguments, with the schema's default for each field that was left out."""
        return self._validator.with_defaults(self._as_meant(arguments))

    def _as_meant(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """In strict mode the model can't leave a field out, so it sends null in its place."""
        return self._validator.without_nulls(arguments) if self.strict else arguments


def by_name(tools: Any) -> dict[str, Tool]:
    if not isinstance(tools, Iterable) or isinstance(tools, dict):
        raise TypeError("`tools` must be a list of Tool objects or functions, even for one or none.")
    table: dict[str, Tool] = {}
    for tool in map(_as_tool, tools):
        if table.setdefault(tool.name, tool) is not tool:
            raise ValueError(f"Two tools are named {tool.name!r}. Give one another name.")
    return table


def _as_tool(given: Any) -> Tool:
    """A Tool, from a plain function or from any object with a Tool's attributes."""
    if isinstance(given, Tool):
        return given
    if hasattr(given, "schema") and hasattr(given, "function"):
        limits = {"writes": given.writes, "key": getattr(given, "key", None), "timeout": given.timeout}
        return Tool(given.function, **given.schema["function"], **limits)
    return Tool(given)

"""Describe a Python function to the model, and convert its arguments to the annotated types."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import docstring_parser
import pydantic
from pydantic.json_schema import GenerateJsonSchema

from ..errors import invalid_arguments
from .schemas import with_references_inlined


class Signature:
    def __init__(self, function: Callable[..., Any], read_types: bool) -> None:
        inner, self.bound = _unwrapped(function)
        self.name: str = getattr(function, "__name__", None) or getattr(inner, "__name__", "")
        has_own_docs = function.__doc__ != functools.partial.__doc__
        self._docs = docstring_parser.parse(inspect.getdoc(function if has_own_docs else inner) or "")
        self.description = (self._docs.description or "").strip()
        self._converter = _converter_for(function, self.bound) if read_types else None

    def schema(self) -> dict[str, Any]:
        assert self._converter is not None
        schema = with_references_inlined(self._converter.json_schema(schema_generator=_SchemaForModels))
        for param in self._docs.params:
            if param.description and param.arg_name in schema["properties"]:
                schema["properties"][param.arg_name].setdefault("description", param.description)
        return schema

    def convert(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The keywords for the function: "2027-01-02" becomes a date where the signature asks for one."""
        if overridden := sorted(self.bound & arguments.keys()):  # a keyword in the call would beat the partial's
            raise invalid_arguments(([name], "there is no such field") for name in overridden)
        try:
            return dict(self._converter.validate_python(arguments) if self._converter else arguments)
        except pydantic.ValidationError as error:
            raise invalid_arguments((fault["loc"], fault["msg"]) for fault in error.errors()) from None


def _unwrapped(function: Callable[..., Any]) -> tuple[Callable[..., Any], set[str]]:
    """The function under any partials and decorators, and the names that the partials bind."""
    if isinstance(function, functools.partial):
        inner, bound = _unwrapped(function.func)
        by_position = list(inspect.signature(function.func).parameters)[: len(function.args)] if function.args else []
        return inner, {*bound, *by_position, *function.keywords}
    if hasattr(function, "__wrapped__"):
        return _unwrapped(function.__wrapped__)
    return function, set()


def _converter_for(function: Callable[..., Any], bound: set[str]) -> pydantic.TypeAdapter[Any]:
    """An adapter that reads arguments as `function` would, but returns them instead of running it."""

    def collect(**arguments: Any) -> dict[str, Any]:
        return arguments

    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError as error:
        raise TypeError(f"An annotation can't be read: {error}. Import it at the top, or pass parameters=.") from None
    params = [param for param in signature.parameters.values() if param.name not in bound]
    if any(param.kind in (param.POSITIONAL_ONLY, param.VAR_POSITIONAL) for param in params):
        raise TypeError("A model passes arguments by name. Wrap the function in one without `*args` or `/`.")
    collect.__signature__ = inspect.Signature(params)  # type: ignore[attr-defined]
    collect.__annotations__ = {param.name: param.annotation for param in params if param.annotation is not param.empty}
    try:
        return pydantic.TypeAdapter(collect)  # type: ignore[arg-type]
    except pydantic.PydanticSchemaGenerationError:
        raise TypeError("A parameter's type has no JSON form. Bind it with partial, or pass parameters=.") from None


class _SchemaForModels(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def get_default_value(self, schema: Any) -> Any:
        """An empty list or dict is a default like any other. What other factories give can change with each call."""
        if schema.get("default_factory") in (list, dict, set):
            return schema["default_factory"]()
        return super().get_default_value(schema)

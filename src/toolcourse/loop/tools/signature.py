"""Describe a Python function to the model, and convert its arguments to the annotated types."""

import functools
import inspect
import json
import typing
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import docstring_parser
import pydantic
import pydantic_core
from pydantic.json_schema import GenerateJsonSchema

from ..errors import invalid_arguments
from .schemas import with_references_inlined

DEFINE_FIRST = "Import or define each name above the function or class whose annotation uses it."


class Signature:
    def __init__(self, function: Callable[..., Any], read_types: bool) -> None:
        inner, self.bound = _unwrapped(function)
        self.name: str = getattr(function, "__name__", None) or getattr(inner, "__name__", "")
        has_own_docs = function.__doc__ != functools.partial.__doc__
        self._docs = docstring_parser.parse(inspect.getdoc(function if has_own_docs else inner) or "")
        self.description = (self._docs.description or "").strip()
        with _explaining_faults(self.name):
            self._converter = _converter_for(function, inner, self.bound) if read_types else None

    def schema(self) -> dict[str, Any]:
        assert self._converter is not None
        with _explaining_faults(self.name):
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
            return dict(self._converter.validate_json(json.dumps(arguments)) if self._converter else arguments)
        except pydantic.ValidationError as error:
            raise invalid_arguments((fault["loc"], fault["msg"]) for fault in error.errors()) from None


def _unwrapped(function: Callable[..., Any]) -> tuple[Callable[..., Any], set[str]]:
    """The function under any partials and decorators, and the names that the partials bind."""
    if isinstance(function, functools.partial):
        inner, bound = _unwrapped(function.func)
        if any(argument is functools.Placeholder for argument in function.args):
            raise TypeError("A model passes arguments by name, so it can't fill a Placeholder. Bind by keyword.")
        params = []
        if function.args:
            params = list(inspect.signature(function.func, annotation_format=Format.FORWARDREF).parameters.values())
        # One before a `/` can't be passed by name, so the model may use that name for a field.
        by_position = [one.name for one in params[: len(function.args)] if one.kind is one.POSITIONAL_OR_KEYWORD]
        return inner, {*bound, *by_position, *function.keywords}
    if hasattr(function, "__wrapped__"):
        return _unwrapped(function.__wrapped__)
    return function, set()


def _converter_for(function: Callable[..., Any], inner: Any, bound: set[str]) -> pydantic.TypeAdapter[Any]:
    """An adapter that reads arguments as `function` would, but returns them instead of running it."""

    def collect(**arguments: Any) -> dict[str, Any]:
        return arguments

    # Each way that Python has to read past an undefined name can also drop or change a limit, so none is used here.
    params = [param for param in inspect.signature(function).parameters.values() if param.name not in bound]
    if any(param.kind in (param.POSITIONAL_ONLY, param.VAR_POSITIONAL) for param in params):
        raise TypeError("a model passes arguments by name. Wrap the function in one without `*args` or `/`.")
    collect.__signature__ = inspect.Signature(params)  # type: ignore[attr-defined]
    collect.__annotations__ = {param.name: param.annotation for param in params if param.annotation is not param.empty}
    # An annotation in quotes means what it does where the function was written.
    names = getattr(inner, "__globals__", None) or getattr(inspect.getmodule(inner), "__dict__", {})
    collect.__annotations__ = typing.get_type_hints(collect, names, include_extras=True)
    origins: list[Any] = [typing.get_origin(hint) for hint in collect.__annotations__.values()]
    if typing.Unpack in origins:
        raise TypeError("`Unpack` can't be described. Write out the parameters, or take the TypedDict as one.")
    adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(collect)  # type: ignore[arg-type]
    adapter.rebuild()  # raises for a type that is missing inside another
    return adapter


@contextmanager
def _explaining_faults(name: str) -> Iterator[None]:
    try:
        yield
    except NameError as error:
        raise TypeError(
            f"{name}: an annotation can't be read: {str(error).splitlines()[0]}. {DEFINE_FIRST} "
            "If it is the type of a bound parameter or of the result, you can put it in quotes."
        ) from None
    except (pydantic_core.SchemaError, pydantic_core.PydanticSerializationError) as error:
        cause = str(error).splitlines()[-1].strip()
        raise TypeError(f"{name}: a limit or a default can't be read ({cause}). {DEFINE_FIRST}") from None
    except pydantic.PydanticSchemaGenerationError as error:
        cause = error.message.partition(". ")[0]
        raise TypeError(
            f"{name}: a parameter's type has no JSON form ({cause}). Bind it with partial, or pass parameters=."
        ) from None
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None


def _check_limits(kind: type) -> None:
    """Pydantic passes over a field's limit that names something undefined, even if that is imported afterwards."""
    for base in kind.__mro__:
        get_annotations(base)  # raises for a name that is still undefined
    hints = [field.type for field in getattr(kind, "__dataclass_fields__", {}).values()]
    hints += [field.rebuild_annotation() for field in getattr(kind, "__pydantic_fields__", {}).values()]
    if any(map(_has_unread_limit, hints)):
        raise TypeError(f"a limit in {kind.__name__} uses a name that came after the class. Define the class below it.")


def _has_unread_limit(hint: Any) -> bool:
    # The placeholder for the name can lie anywhere inside a limit, such as in Field(le=...) or a validator.
    is_unread = "ForwardRef(" in repr(getattr(hint, "__metadata__", ()))
    return is_unread or any(map(_has_unread_limit, typing.get_args(hint)))


class _SchemaForModels(GenerateJsonSchema):
    def generate_inner(self, schema: Any) -> Any:
        if "cls" in schema:
            _check_limits(schema["cls"])
        return super().generate_inner(schema)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def decimal_schema(self, schema: Any) -> Any:
        """A number only. If text were allowed too, 10 and "10.00" would be two different payments."""
        return super().decimal_schema(schema)["anyOf"][0]

    def get_default_value(self, schema: Any) -> Any:
        """An empty list or dict is a default like any other. What other factories give can change with each call."""
        if schema.get("default_factory") in (list, dict, set):
            return schema["default_factory"]()
        default = super().get_default_value(schema)
        return float(default) if isinstance(default, Decimal) else default

"""Check arguments against a tool's JSON Schema, and read them by it."""

import copy
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import jsonschema
import referencing.exceptions
import referencing.jsonschema

from ..errors import Fault, invalid_arguments

# "Is not a 'time'" alone would leave a model guessing.
EXAMPLES = {"date": "2027-03-01", "time": "10:00:00", "date-time": "2027-03-01T10:00:00"}
EXAMPLES_WITH_ZONE = EXAMPLES | {name: f"{EXAMPLES[name]}+01:00, with its zone" for name in ("time", "date-time")}


@dataclass(frozen=True)
class Place:
    """A JSON object somewhere in the arguments, and the schemas that describe it."""

    path: tuple[str | int, ...]
    value: dict[str, Any]
    schemas: list[dict[str, Any]]

    @property
    def fields(self) -> dict[str, Any]:
        return {name: field for schema in self.schemas for name, field in schema.get("properties", {}).items()}

    @property
    def required(self) -> set[str]:
        return {name for schema in self.schemas for name in schema.get("required", [])}

    def undeclared(self) -> list[str]:
        """JSON Schema lets undeclared fields through unless told not to. We turn that default round."""
        lists_fields = any("properties" in schema for schema in self.schemas) and (self.fields or not self.path)
        is_open = any(
            schema.get(keyword, False) is not False
            for schema in self.schemas
            for keyword in ("additionalProperties", "unevaluatedProperties")
        )
        if is_open or not lists_fields:
            return []
        declared = self.fields.keys() | self.required
        patterns = [pattern for schema in self.schemas for pattern in schema.get("patternProperties", {})]
        return [name for name in self.value if name not in declared and not any(re.search(p, name) for p in patterns)]


class Validator:
    def __init__(self, schema: Any, zone_optional: bool) -> None:
        self._examples = EXAMPLES if zone_optional else EXAMPLES_WITH_ZONE
        try:
            self._validator, self._resolver = _compiled(json.dumps(schema), zone_optional)
        except (jsonschema.SchemaError, referencing.exceptions.Unresolvable, TypeError) as error:
            reason = str(error).splitlines()[0][:200]
            raise ValueError(f"`parameters` must be a valid, self-contained JSON Schema, as a dict. {reason}") from None

    def check(self, arguments: dict[str, Any]) -> None:
        if not self._validator.is_valid(arguments):
            raise invalid_arguments(_faults(self._validator.iter_errors(arguments), self._examples))
        if paths := [(*place.path, name) for place in self._places(arguments) for name in place.undeclared()]:
            raise invalid_arguments((path, "there is no such field") for path in paths)

    def with_defaults(self, arguments: dict[str, Any]) -> dict[str, Any]:
        filled = copy.deepcopy(arguments)
        for place in self._places(filled):
            for name, field in place.fields.items():
                if name not in place.value and isinstance(field, dict) and "default" in field:
                    place.value[name] = copy.deepcopy(field["default"])
        return filled

    def without_nulls(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Leave out each optional field that is null, unless null is one of its own values."""
        cleared = copy.deepcopy(arguments)
        for place in self._places(cleared):
            for name, field in place.fields.items():
                is_null = name in place.value and place.value[name] is None
                if is_null and name not in place.required and not self._accepts(field, None):
                    del place.value[name]
        return cleared

    def _places(self, arguments: dict[str, Any]) -> Iterator[Place]:
        return self._places_in(arguments, [self._validator.schema], ())

    def _places_in(self, value: Any, schemas: list[Any], path: tuple[str | int, ...]) -> Iterator[Place]:
        schemas = [part for schema in schemas for part in self._parts(schema, value)]
        if isinstance(value, dict):
            yield Place(path, value, schemas)
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(child, dict | list):
                yield from self._places_in(child, [_schema_at(key, schema) for schema in schemas], (*path, key))

    def _parts(self, schema: Any, value: Any) -> Iterator[dict[str, Any]]:
        """The schema, and those that it is put together from."""
        if not isinstance(schema, dict):
            return
        yield schema
        choices = schema.get("anyOf", []) + schema.get("oneOf", [])
        parts = [choice for choice in choices if self._accepts(choice, value)] or choices
        parts += [*schema.get("allOf", []), schema.get("then"), schema.get("else")]
        if "$ref" in schema:
            parts.append(self._resolver.lookup(schema["$ref"]).contents)
        for part in parts:
            yield from self._parts(part, value)

    def _accepts(self, schema: Any, value: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))


def _schema_at(key: str | int, schema: dict[str, Any]) -> Any:
    """The schema of an object's field, or of a list's item."""
    if isinstance(key, str):
        return schema.get("properties", {}).get(key, schema.get("additionalProperties"))
    by_position = schema.get("prefixItems", [])
    return by_position[key] if key < len(by_position) else schema.get("items")


def _faults(errors: Iterable[jsonschema.ValidationError], examples: dict[str, str]) -> Iterator[Fault]:
    for error in errors:
        if error.context:  # "Not valid under any of the given schemas" is no help; why each one refused it is.
            not_meant = {inner.schema_path[0] for inner in error.context if _is_another_kind(inner)}
            meant = [inner for inner in error.context if inner.schema_path[0] not in not_meant]
            yield from _faults(meant or error.context, examples)
        elif error.validator == "format" and error.validator_value in examples:
            yield error.absolute_path, f"{error.message}, such as {examples[str(error.validator_value)]}"
        else:
            yield error.absolute_path, error.message


def _is_another_kind(error: jsonschema.ValidationError) -> bool:
    """Whether a union's branch failed because it is null, or has another tag, such as kind="card"."""
    return bool(error.validator == "const" or error.validator_value == "null")


@lru_cache(maxsize=1000)  # A web app makes its tools for each request, and checking a schema takes milliseconds.
def _compiled(schema_text: str, zone_optional: bool) -> tuple[Any, Any]:
    schema = json.loads(schema_text)
    if not isinstance(schema, dict):
        raise TypeError(f"It is a {type(schema).__name__}.")
    draft = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    draft.check_schema(schema)
    registry: Any = referencing.Registry()  # an empty one, so that a `$ref` to a URL is never fetched
    resource = referencing.Resource.from_contents(schema, default_specification=referencing.jsonschema.DRAFT202012)
    resolver = registry.resolver_with_root(resource)
    _check_references(resource, resolver)
    exact = jsonschema.validators.extend(draft, {"multipleOf": _multiple_of})
    formats = copy.deepcopy(draft.FORMAT_CHECKER)
    for name in ("time", "date-time") if zone_optional else ():
        formats.checks(name)(partial(_fits_with_or_without_zone, draft.FORMAT_CHECKER, name))
    return exact(schema, registry=registry, format_checker=formats), resolver


def _fits_with_or_without_zone(formats: Any, name: str, value: Any) -> bool:
    return bool(formats.conforms(value, name) or formats.conforms(f"{value}Z", name))


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
    """The library divides floats, and so finds that 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield jsonschema.ValidationError(f"{value} is not a multiple of {step}")


def _check_references(resource: Any, resolver: Any) -> None:
    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        resolver.lookup(resource.contents["$ref"])
    for inner in resource.subresources():
        _check_references(inner, resolver)

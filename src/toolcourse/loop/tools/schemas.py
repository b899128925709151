"""Rewrite a JSON Schema into the form that providers need. Each function returns a new schema."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

Schema = dict[str, Any]


def without(schema: Schema, names: set[str]) -> Schema:
    """The schema with these fields hidden."""
    if not names or "properties" not in schema:
        return schema
    return schema | {
        "properties": {name: field for name, field in schema["properties"].items() if name not in names},
        "required": [name for name in schema.get("required", []) if name not in names],
    }


def with_references_inlined(schema: Schema) -> Schema:
    """pydantic puts enums and models behind `$ref`, which Ollama drops. Only a model that holds itself needs one."""
    definitions = schema.get("$defs", {})

    def inline(node: Schema, inside: tuple[str, ...] = ()) -> Schema:
        name = node.get("$ref", "").removeprefix("#/$defs/")
        if name not in definitions or name in inside:
            return _omit(node, "discriminator")  # it points into `$defs` too
        definition = _rewritten(definitions[name], partial(inline, inside=(*inside, name)))
        return _omit(definition, "title") | _omit(node, "$ref")

    inlined = _rewritten(_omit(schema, "$defs"), inline)
    if "#/$defs/" not in json.dumps(inlined):
        return inlined
    return inlined | {"$defs": {name: inline({"$ref": f"#/$defs/{name}"}) for name in definitions}}


def made_strict(schema: Schema) -> Schema:
    """Strict mode wants every field required and no others allowed, so an optional field becomes a nullable one."""
    return _rewritten(schema, _strict)


def _strict(node: Schema) -> Schema:
    if node.get("additionalProperties", False) is not False:
        raise ValueError("strict mode can't take a dict with any keys. Name the fields, or drop strict.")
    if "oneOf" in node:
        node = _omit(node, "oneOf") | {"anyOf": node["oneOf"]}
    if "properties" not in node:
        return node
    required = node.get("required", [])
    fields = {name: field if name in required else _nullable(field) for name, field in node["properties"].items()}
    return node | {"properties": fields, "required": list(fields), "additionalProperties": False}


def _nullable(field: Schema) -> Schema:
    shape = _omit(field, "description", "default")
    choices = shape["anyOf"] if shape.keys() == {"anyOf"} else [shape]
    about = field.get("description", "")
    takes_null = {"type": "null"} in choices
    if field.get("default") is not None:  # strict mode may refuse the keyword, but the model should know
        default = json.dumps(field["default"], ensure_ascii=False)
        advice = f"Send {default} by default; null means none." if takes_null else f"null means the default, {default}."
        about = f"{about} ({advice})" if about else advice
    if not takes_null:
        choices = [*choices, {"type": "null"}]
    return {"anyOf": choices, "description": about} if about else {"anyOf": choices}


def _rewritten(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """Apply `change` to each schema inside this one, and then to this one."""
    if isinstance(schema, list):
        return [_rewritten(item, change) for item in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {}
    for key, value in schema.items():
        if key in ("properties", "patternProperties", "$defs", "definitions"):
            inner[key] = {name: _rewritten(field, change) for name, field in value.items()}
        elif key in ("items", "prefixItems", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf"):
            inner[key] = _rewritten(value, change)
    return change(schema | inner)


def _omit(node: Schema, *keys: str) -> Schema:
    return {key: value for key, value in node.items() if key not in keys}

"""Judge a schema by what it accepts, and a tool's definition by its shape. No rule can judge its wording."""

import json
import re
from typing import Any

from ....examples import PYPI_TOOL
from ...requiring import attempt, expect, require

# In UTF-8, so that a language with few, dense characters needs fewer of them.
MIN_DESCRIPTION_BYTES = 12


def require_verdict(schema: Any, arguments: Any, fine: bool, *, cause: str, about: str = "") -> None:
    """Require the schema to accept these arguments if they are `fine`, and otherwise to refuse them."""
    import jsonschema  # slow to import, and few checks need it
    import referencing

    def faults() -> list[str]:
        as_sent = json.loads(json.dumps(schema))
        draft = jsonschema.validators.validator_for(as_sent)
        draft.check_schema(as_sent)
        validator = draft(as_sent, registry=referencing.Registry())  # a `$ref` to a URL is not fetched
        return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(arguments)]

    invalid = (
        "It is not a valid JSON Schema. Types are spelt string, integer, number, boolean, array, object and null; "
        "`required` and `enum` are lists; and true and false are Python's True and False."
    )
    found = attempt(faults, when=f"reading the schema {schema}", cause=invalid)
    require(
        bool(found) != fine,
        when=f"the model sends {json.dumps(arguments)}{about}",
        expected="that the schema accepts it" if fine else "that the schema refuses it",
        actual=f"refused: {found[0]}" if found else "accepted",
        cause=cause,
    )


def _part(holder: dict[str, Any], key: str, cause: str) -> dict[str, Any]:
    found = holder.get(key)
    require(isinstance(found, dict), when=f"looking for `{key}`", expected="a dict there", actual=holder, cause=cause)
    return holder[key]


def require_tool(tool: dict[str, Any], name: str, parameter: str) -> dict[str, Any]:
    """Require a described tool with one required, described string parameter. Returns that parameter's schema."""
    nesting = "Compare the nesting with PYPI_TOOL in lesson 01."
    function = _part(tool, "function", nesting)
    expect(tool.get("type"), "function", when="reading the tool's `type`", cause=nesting)
    expect(function.get("name"), name, when="reading the tool's `name`", cause="It is the function's name.")
    about = function.get("description")
    words = re.sub(rf"{name}|\W", "", about) if isinstance(about, str) else ""
    require(
        len(words.encode()) >= MIN_DESCRIPTION_BYTES,
        when="reading the tool's `description`",
        expected="a sentence or two",
        actual=about,
        cause="Say what the tool does, and when to use it.",
    )

    cause = "This is still the description of get_pypi_info."
    is_copied = about == PYPI_TOOL["function"]["description"]
    require(not is_copied, when="reading the tool's `description`", expected="your own", actual=about, cause=cause)

    schema = _part(function, "parameters", nesting)
    expect(schema.get("type"), "object", when="reading the `type` of `parameters`", cause=nesting)
    properties = _part(schema, "properties", nesting)
    expect(list(properties), [parameter], when="reading `properties`", cause="The function has this one parameter.")
    field = _part(properties, parameter, nesting)
    required = schema.get("required")
    cause = "It is a list of the names of the parameters that must be given."
    expect(
        list(required) if isinstance(required, tuple) else required, [parameter], when="reading `required`", cause=cause
    )
    require_verdict(schema, {parameter: 7}, False, cause=f"The type of {parameter} is string.")
    text = field.get("description")
    require(
        isinstance(text, str) and re.search(r"\w", text),
        when=f"reading the `description` of {parameter}",
        expected="some words",
        actual=text,
        cause="Give its format and an example.",
    )
    return field

import json
from typing import Any

from ..registry import task
from .support.schemas import require_verdict
from .support.trying import call


def _schema(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


@task("06.faults", hints=[
    "find_fault in lesson 06 does nearly this. Parse inside a try, then use iter_errors.",
    "For a wrong type, error.message doesn't name the field. error.json_path does.",
])  # fmt: skip
def faults(work: Any) -> None:
    flight = _schema(["seats"], seats={"type": "integer", "minimum": 1}, cabin={"enum": ["economy", "first"]})
    letter = _schema(["to", "body"], to={"type": "string"}, body={"type": "string"}) | {"additionalProperties": False}
    for text, schema in (('{"seats": 2}', flight), ('{"to": "Ana", "body": ""}', letter), ("{}", _schema([]))):
        call(work, text, schema, cause="Parse the text, validate the parsed value, and return [] if it is fine.").gives(
            []
        )

    for text, schema, fields, cause in (
        ("{}", flight, ["seats"], "For a missing field, it is error.message that names it."),
        ('{"seats": "two"}', flight, ["seats"], "Add error.json_path, so that the model knows which field."),
        ('{"seats": 0, "cabin": "deck"}', flight, ["seats", "cabin"], "Report every fault, each in a text of its own."),
        ("{}", letter, ["to", "body"], "Validate against the schema that you are given, and report every fault."),
        ('{"to": "Ana", "body": "", "urgent": 1}', letter, ["urgent"], "error.message names an undeclared field."),
        ('{"seats": ', flight, [], "Broken JSON is a fault too. Parse inside a try."),
        ("[2]", flight, [], "The schema refuses anything but an object."),
        ("null", flight, [], "The schema refuses anything but an object."),
    ):
        tried = call(work, text, schema, cause=cause)
        texts = tried.gives_list(str, "a list of texts")
        tried.require(len(texts) >= max(len(fields), 1) and all(texts), "a text for each fault")
        for field in fields:
            tried.require(any(field in one for one in texts), f"a text that names {field}")


@task("06.no_fake_success", hints=[
    "Call it with an item that isn't stocked, with too many, and with -1. What would the model tell the user?",
    'Return {"error": ...} in each of those cases, before the stock is touched.',
])  # fmt: skip
def no_fake_success(work: Any) -> None:
    stock = {"desk": 4, "chair": 9, "shelf": 0}
    for item, quantity, cause in (
        ("lamp", 1, "An unknown item can't be reserved."),
        ("shelf", 1, "An item that is sold out can't be reserved."),
        ("desk", 5, "Reserving fewer than were asked for is not success."),
        ("desk", 0, "A quantity must be at least 1."),
        ("desk", -2, "A negative quantity would add stock."),
    ):
        tried = call(work, item, quantity, stock, cause=cause)
        tried.gives_error()
        tried.require(not tried.value.get("reserved"), "an error alone", cause="It also says that some were reserved.")
        left = tried.arguments[2]
        tried.require(left == stock, f"the stock {stock}", actual=left, cause="A refused call must leave it alone.")

    for item, quantity in (("chair", 2), ("desk", 1), ("chair", 9)):
        tried = call(work, item, quantity, stock, cause="A good call should still work, from 1 up to the whole stock.")
        tried.gives_fields({"reserved": quantity})
        left, due = tried.arguments[2], stock | {item: stock[item] - quantity}
        cause = "Take what is reserved out of the stock."
        tried.require({item: 0} | left == due, f"the stock {due}", actual=left, cause=cause)


@task("06.strict", hints=[
    "Work on copy.deepcopy(schema). Note which properties are optional before you change `required`.",
    'An optional property becomes {"anyOf": [its_schema, {"type": "null"}]}.',
    'A schema may have no `required` at all: use schema.get("required", []).',
])  # fmt: skip
def strict(work: Any) -> None:
    city, days = {"type": "string", "description": "The city."}, {"type": "integer", "maximum": 7}
    unit = {"type": "string", "enum": ["celsius"], "description": "The unit."}
    good, bad = {"city": "Oslo", "days": 3, "unit": "celsius"}, {"city": 5, "days": 8, "unit": "kelvin"}
    schemas: list[dict[str, Any]] = [
        _schema(["city"], city=city, days=days),
        _schema(["days"], unit=unit, days=days, city=city) | {"additionalProperties": True},
        {"type": "object", "properties": {"days": days}},
    ]
    for schema in schemas:
        tried = call(work, schema, cause="Return the new schema. The old one may have no `required`.")
        given, made = tried.arguments[0], tried.value
        tried.require(given == schema, "the original as it was", actual=given, cause="Work on a deep copy.")
        tried.require(isinstance(made, dict) and made.get("type") == "object", 'a schema with "type": "object"')

        whole = {name: good[name] for name in schema["properties"]}
        tries = [
            (whole, True, "What was valid with every field given is valid still."),
            (whole | {"admin": True}, False, "Set `additionalProperties` to False."),
        ]
        for name, about in schema["properties"].items():
            optional = name not in schema.get("required", [])
            tries += [
                ({key: whole[key] for key in whole if key != name}, False, "Every property must be in `required`."),
                (
                    whole | {name: None},
                    optional,
                    "Optional properties, and only those, may be null. An `enum` counts too.",
                ),
                (whole | {name: bad[name]}, False, "A property keeps its other rules."),
            ]
            kept = about.get("description", "") in json.dumps(made, default=str)
            tried.require(kept, f"the description of {name}", cause="The model still needs to read it.")
        for arguments, fine, cause in tries:
            require_verdict(made, arguments, fine, cause=cause, about=f", and your result for {schema} is {made}")

import copy
from functools import partial
from typing import Any

from ...history import diagnose
from ..marking import attempt, expect, require, task
from .support import accepts, require_error, user


def _schema(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


@task("06.faults", hints=[
    "find_fault in lesson 06 does nearly this. Parse inside a try, then use iter_errors.",
    "For a wrong type, error.message doesn't name the field. error.json_path does.",
])  # fmt: skip
def faults(work: Any) -> None:
    schema = _schema(["seats"], seats={"type": "integer", "minimum": 1}, cabin={"enum": ["economy", "first"]})
    for text, named, cause in (
        ('{"seats": 2}', None, "Good arguments should give an empty list."),
        ("{}", ["seats"], "Validate against the schema that you are given."),
        ('{"seats": "two"}', ["seats"], "Add error.json_path, so that the model knows which field."),
        ('{"seats": 0, "cabin": "deck"}', ["seats", "cabin"], "Report every fault, not only the first."),
        ('{"seats": ', [], "Broken JSON is a fault too. Parse inside a try."),
        ("[2]", [], "The schema refuses anything but an object."),
    ):
        when = f"the arguments are {text}"
        got = attempt(partial(work, text, schema), when=when, cause=cause)
        if named is None:
            expect(got, [], when=when, cause=cause)
        else:
            holds = (
                isinstance(got, list)
                and got
                and all(isinstance(one, str) for one in got)
                and all(name in str(got) for name in named)
            )
            require(
                holds,
                when=when,
                expected=" ".join(["a list of texts", *(f"naming {name}" for name in named)]),
                actual=got,
                cause=cause,
            )


@task("06.no_fake_success", hints=[
    "Call it with an item that isn't stocked, with too many, and with -1. What would the model tell the user?",
    'Return {"error": ...} in each of those cases, before the stock is touched.',
])  # fmt: skip
def no_fake_success(work: Any) -> None:
    for item, quantity, cause in (
        ("lamp", 1, "An unknown item is reported as reserved."),
        ("desk", 5, "Reserving fewer than were asked for is not success."),
        ("desk", 0, "A quantity must be at least 1."),
        ("desk", -2, "A negative quantity would add stock."),
    ):
        stock, when = {"desk": 4}, f"reserve({item!r}, {quantity}, {{'desk': 4}})"
        require_error(attempt(partial(work, item, quantity, stock), when=when, cause=cause), when=when, cause=cause)
        expect(stock, {"desk": 4}, when=when, cause="A refused call must leave the stock alone.")
    for quantity in (2, 9):
        stock, when, cause = (
            {"chair": 9},
            f"reserve('chair', {quantity}, {{'chair': 9}})",
            "A good call should still work, up to the whole stock.",
        )
        got = attempt(partial(work, "chair", quantity, stock), when=when, cause=cause)
        expect((got, stock), ({"reserved": quantity}, {"chair": 9 - quantity}), when=when, cause=cause)


@task("06.strict", hints=[
    "Work on copy.deepcopy(schema). Note which properties are optional before you change `required`.",
    'An optional property becomes {"anyOf": [its_schema, {"type": "null"}]}.',
    'A schema may have no `required` at all: use schema.get("required", []).',
])  # fmt: skip
def strict(work: Any) -> None:
    given = _schema(["city"], city={"type": "string"}, unit={"type": "string", "enum": ["celsius"]})
    loose = {"type": "object", "properties": {"limit": {"type": "integer"}}}
    for schema, tries in (
        (
            given,
            [
                ({"city": "Oslo", "unit": None}, True),
                ({"city": "Oslo", "unit": "celsius"}, True),
                ({"city": None, "unit": None}, False),
                ({"city": "Oslo", "unit": "kelvin"}, False),
            ],
        ),
        (loose, [({"limit": None}, True), ({"limit": "ten"}, False)]),
    ):
        before, when = copy.deepcopy(schema), f"the properties are {list(schema['properties'])}"
        got = attempt(partial(work, schema), when=when, cause="`required` may be absent.")
        expect(schema, before, when=when, cause="The original was changed. Work on a deep copy.")
        require(
            isinstance(got, dict) and "properties" in got,
            when=when,
            expected="a schema",
            actual=got,
            cause="Return the new schema.",
        )
        tool = {"type": "function", "function": {"name": "f", "strict": True, "parameters": got}}
        for problem in diagnose({"messages": [user("Hi")], "tools": [tool]}, "openai"):
            require(False, when=when, expected="a schema fit for strict mode", actual=got, cause=problem.repair)
        for value, fine in tries:
            cause = "Optional properties, and only those, may be null. Their other rules stay."
            expect(
                "accepted" if accepts(got, value) else "refused",
                "accepted" if fine else "refused",
                when=f"the arguments are {value}",
                cause=cause,
            )

from functools import partial
from typing import Any

from ...practice.samples import catalogue
from ..marking import attempt, expect, task
from .support import accepts, require_error, require_tool, stand_in_calls


@task("01.description", takes=dict, hints=[
    "Replace each `...`. PYPI_TOOL in lesson 01 has the same shape.",
    "Users will ask about a package's dependencies, so use that word in the description.",
    '`required` is a list of names: ["package"].',
])  # fmt: skip
def description(tool: dict[str, Any]) -> None:
    require_tool(tool, "get_deps", "package")
    for question, package in (
        ("What are the dependencies of flask?", "flask"),
        ("What does httpx depend on?", "httpx"),
    ):
        cause = 'The description lacks the words that users ask with, such as "dependencies".'
        expect(
            stand_in_calls(question, tool),
            [("get_deps", {"package": package})],
            when=f"the stand-in is asked: {question}",
            cause=cause,
        )


@task("01.schema", takes=dict, hints=[
    'Start with {"type": "object", "properties": {...}}, and one entry for each parameter.',
    "A whole number has the type integer, and takes `minimum` and `maximum`. A short list of values is an `enum`.",
    "`required` and `additionalProperties` stand beside `properties`, not inside it.",
])  # fmt: skip
def schema(work: dict[str, Any]) -> None:
    good = {"city": "Oslo", "days": 3}
    for value, fine, cause in (
        (good, True, "Only city and days are required."),
        (good | {"days": 1, "unit": "celsius"}, True, "1 is allowed, and so is the optional unit."),
        ({"city": "Lima", "days": 7, "unit": "fahrenheit"}, True, "7 is allowed, and so are both units."),
        ({"city": "Oslo"}, False, "days is missing from `required`."),
        ({"days": 3}, False, "city is missing from `required`."),
        (good | {"city": 5}, False, "city needs the type string."),
        (good | {"days": 2.5}, False, "days needs the type integer, not number."),
        (good | {"days": 0}, False, "days needs a `minimum` of 1."),
        (good | {"days": 8}, False, "days needs a `maximum` of 7."),
        (good | {"unit": "kelvin"}, False, "unit needs an `enum`."),
        (good | {"admin": True}, False, "`additionalProperties` is not False."),
    ):
        expect(
            "accepted" if accepts(work, value) else "refused",
            "accepted" if fine else "refused",
            when=f"the arguments are {value}",
            cause=cause,
        )


@task("01.function", hints=[
    "Start from get_pypi_info in lesson 01. Only the last line needs to change.",
    'Look at pypi.get("/six/json").json()["info"]["requires_dist"]. It is not a list.',
    '`info["requires_dist"] or []` turns None into an empty list.',
])  # fmt: skip
def function(work: Any) -> None:
    for asked, cause in (
        ("requests", "Return the name and `requires_dist` from the response's `info`."),
        ("typer", "Use the argument, not a fixed name."),
        ("six", "`requires_dist` is None for a package with no dependencies."),
        ("FLASK", "PyPI redirects this spelling. Follow redirects, and take the name from the response."),
    ):
        facts, when = catalogue()["packages"][asked.lower()], f"get_deps({asked!r})"
        got = attempt(partial(work, asked), when=when, cause=cause)
        expect(got, {"name": facts["name"], "dependencies": facts["requires_dist"] or []}, when=when, cause=cause)
    for asked, cause in (
        ("no-such-thing", "A 404 should become an error result."),
        ("six/json?", "Check the name before it goes into the URL."),
    ):
        when = f"get_deps({asked!r})"
        require_error(attempt(partial(work, asked), when=when, cause=cause), when=when, cause=cause)

from typing import Any

from ...practice.samples import OUTAGE, catalogue
from ..registry import task
from ..requiring import expect, require
from .support.schemas import require_tool, require_verdict
from .support.services import UNKNOWN_PACKAGES, look_up
from .support.trying import call, error_if_it_returns


@task("01.description", takes=dict, hints=[
    "Replace each `...`. PYPI_TOOL in lesson 01 has the same shape.",
    "Say what comes back and when to use the tool, in the words that users ask with.",
    '`required` is a list of names: ["package"].',
])  # fmt: skip
def description(tool: dict[str, Any]) -> str:
    require_tool(tool, "get_deps", "package")
    for package in ("flask", "scikit-learn"):
        require_verdict(
            tool["function"]["parameters"],
            {"package": package},
            True,
            cause="This is a valid name, and the schema refuses it.",
        )
    return "The shape is right. Only a model can judge the wording, so try it on one."


@task("01.schema", takes=dict, hints=[
    'Start with {"type": "object", "properties": {...}}, and one entry for each parameter.',
    "A whole number has the type integer, and takes `minimum` and `maximum`. A short list of values is an `enum`.",
    "`required` and `additionalProperties` stand beside `properties`, not inside it.",
])  # fmt: skip
def schema(work: dict[str, Any]) -> None:
    cause = 'Write only the `parameters`, which start with "type": "object". Providers insist on that.'
    expect(work.get("type"), "object", when="reading the schema's `type`", cause=cause)
    good = {"city": "Oslo", "days": 3}
    for arguments, fine, cause in (
        (good, True, "These are valid. Actual says which of your rules refuses them."),
        *((good | {"days": days}, True, "Every number from 1 to 7 is allowed.") for days in range(1, 8)),
        (good | {"city": "São Paulo"}, True, "A city is any text."),
        (good | {"unit": "celsius"}, True, "unit belongs in `properties`, and celsius in its `enum`."),
        (good | {"unit": "fahrenheit"}, True, "fahrenheit belongs in the `enum` too."),
        ({"city": "Oslo"}, False, "days is missing from `required`."),
        ({"days": 3}, False, "city is missing from `required`."),
        (good | {"city": 5}, False, "city needs the type string."),
        (good | {"days": "3"}, False, "days needs the type integer."),
        (good | {"days": 2.5}, False, "days needs the type integer, not number."),
        (good | {"days": 0}, False, "days needs a `minimum` of 1."),
        (good | {"days": 8}, False, "days needs a `maximum` of 7."),
        (good | {"unit": "kelvin"}, False, "unit needs an `enum`."),
        (good | {"admin": True}, False, "`additionalProperties` is not False."),
    ):
        require_verdict(work, arguments, fine, cause=cause)
    for name in set(work.get("properties", {})) - {"city", "days", "unit"}:
        require(
            False,
            when="reading `properties`",
            expected="city, days and unit",
            actual=name,
            cause="No other field is allowed.",
        )


@task("01.function", hints=[
    "Start from get_pypi_info in lesson 01. Only the last line needs to change.",
    'Look at pypi.get("/six/json").json()["info"]["requires_dist"]. It is not a list.',
    '`info["requires_dist"] or []` turns None into an empty list.',
])  # fmt: skip
def function(work: Any) -> None:
    for asked, found, cause in (
        ("requests", "requests", "Return the name and all of `requires_dist`, from the response's `info`."),
        ("typer", "typer", "Use the argument, not a fixed name."),
        ("six", "six", "`requires_dist` is None for a package with no dependencies."),
        ("FLASK", "flask", "PyPI redirects this spelling. Follow redirects, and take the name from the response."),
        ("scikit-learn", "scikit-learn", "A name may hold a hyphen."),
        ("urllib3", "urllib3", "A name may hold a digit."),
        ("typing_extensions", "typing-extensions", "A name may hold an underscore, and PyPI redirects it."),
        ("python.dotenv", "python-dotenv", "A name may hold a dot, and PyPI redirects it."),
    ):
        facts = catalogue()["packages"][found]
        tried = look_up(work, asked, client="pypi", cause=cause)
        listed = tried.value.get("dependencies") if isinstance(tried.value, dict) else None
        due = facts["requires_dist"] or []
        in_any_order = isinstance(listed, list) and sorted(map(str, listed)) == sorted(due)
        tried.gives_fields({"name": facts["name"], "dependencies": listed if in_any_order else due})
    for unknown in UNKNOWN_PACKAGES:
        look_up(work, unknown, client="pypi", cause="A 404 should become an error result.").gives_error()
    for invalid in ("six/json?", "six/json#", "flask/../six", "two words", ""):
        call(work, invalid, cause="Check the whole name before it goes into the URL.").gives_error()
    error_if_it_returns(work, OUTAGE, about="the index answers 503")

from typing import Any

from ..registry import task
from .support.trying import call, parsed


@task("16.names", hints=[
    'Start from f"{server}_{tool}", and replace the characters in all of that.',
    "`while name in table:` finds a clash. Count up from 2 until the name is free.",
    "Make room for the ending first: plain[: 64 - len(ending)] + ending.",
])  # fmt: skip
def names(work: Any) -> None:
    long = "x" * 70
    many = [f"{long}{number}" for number in range(10)]
    cut = ["s_" + "x" * 62, *(f"s_{'x' * 60}_{number}" for number in range(2, 10)), f"s_{'x' * 59}_10"]
    cases: list[tuple[dict[str, list[str]], list[str], str]] = [
        ({"files": ["find", "Read-2"], "web": ["find"]}, ["files_find", "files_Read-2", "web_find"], "Start each name with its server's."),
        ({"my notes": ["a.b/é"]}, ["my_notes_a_b__"], "Replace each other character, in the server's name too."),
        ({"s": [long]}, cut[:1], "Cut the whole name to 64 characters."),
        ({"s": ["a.b", "a_b", "a/b"]}, ["s_a_b", "s_a_b_2", "s_a_b_3"], "Names can clash once characters are replaced."),
        ({"a_b": ["c"], "a": ["b_c"]}, ["a_b_c", "a_b_c_2"], "Names from two servers can clash too."),
        ({"s": ["a_b_2", "a_b", "a.b"]}, ["s_a_b_2", "s_a_b", "s_a_b_3"], "The name with its ending may be taken too."),
        ({"s": many}, cut, "Cut the name so that it fits with its ending, which can have two digits."),
    ]  # fmt: skip
    for servers, offered, cause in cases:
        pairs = [(server, tool) for server, tools in servers.items() for tool in tools]
        tried, due = call(work, servers, cause=cause), dict(zip(offered, pairs, strict=True))
        has_the_names = isinstance(tried.value, dict) and tried.value.keys() == due.keys()
        tried.require(has_the_names, repr(due))
        tried.require(tried.value == due, repr(due), cause="Each name leads to a tuple: the server and the tool.")


def _result(*blocks: dict[str, str], structured: Any = None, is_error: bool = False) -> dict[str, Any]:
    return {"content": list(blocks), "structured_content": structured, "is_error": is_error}


@task("16.result", hints=[
    "Collect a line for each block. Look at its `type` before you read its `text`.",
    "With no lines, test `structured_content` with `is not None`, since {} is a result too.",
    'Last of all: json.dumps({"error": text}) if result["is_error"] else text.',
])  # fmt: skip
def result(work: Any) -> None:
    noon, sunny = ({"type": "text", "text": text} for text in ("It is noon.", 'It is "sunny".'))
    image, audio = ({"type": kind, "data": "AAAA"} for kind in ("image", "audio"))
    as_text: list[tuple[dict[str, Any], str, str]] = [
        (_result(noon), "It is noon.", "A text block gives its text as it is."),
        (_result(noon, sunny), 'It is noon.\nIt is "sunny".', "Each block has a line."),
        (_result(image, noon, audio), "[image left out]\nIt is noon.\n[audio left out]", "Write [TYPE left out] for any other block."),
        (_result(noon, structured={"hour": 12}), "It is noon.", "Use structured_content only if there are no blocks."),
        (_result(noon | {"text": ""}, noon), "\nIt is noon.", "Go by the block's type, since its text may be empty."),
        (_result(), "[no content]", "There may be no blocks and no structured_content."),
    ]  # fmt: skip
    for given, text, cause in as_text:
        call(work, given, cause=cause).gives(text)
    as_json: list[tuple[dict[str, Any], Any, str]] = [
        (_result(structured={"open": True}), {"open": True}, "With no blocks, return structured_content as JSON."),
        (_result(structured={}), {}, "An empty object is not None."),
        (_result(sunny, is_error=True), {"error": 'It is "sunny".'}, "Mark a failure, and let json.dumps do the quoting."),
        (_result(is_error=True), {"error": "[no content]"}, "A failure with no content is still a failure."),
    ]  # fmt: skip
    for given, value, cause in as_json:
        tried = call(work, given, cause=cause)
        tried.require(parsed(tried.value) == value, f"JSON text of {value}")

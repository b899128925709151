from functools import partial
from typing import Any

from ..marking import attempt, expect, task


def _fragment(index: int, arguments: str, call_id: str | None = None, name: str | None = None) -> dict[str, Any]:
    return {"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}}


def _call(call_id: str, name: str, arguments: str) -> dict[str, str]:
    return {"id": call_id, "name": name, "arguments": arguments}


@task("08.assemble", hints=[
    "Which call does `calls[-1]` mean when two calls take turns?",
    'Keep the calls in a dict by fragment["index"], and make an entry only for an index that is new.',
])  # fmt: skip
def assemble(work: Any) -> None:
    f = _fragment
    for what, fragments, expected, cause in (
        (
            "one call",
            [f(0, "", "a", "add"), f(0, '{"n"'), f(0, ": 1}")],
            [_call("a", "add", '{"n": 1}')],
            "Append each piece, and keep the first fragment's id and name.",
        ),
        (
            "two calls take turns",
            [f(0, "{", "a", "add"), f(1, "{", "b", "sub"), f(0, '"n": 1}'), f(1, "}")],
            [_call("a", "add", '{"n": 1}'), _call("b", "sub", "{}")],
            "Use `index` to find a fragment's call.",
        ),
        (
            "every fragment repeats the id and name",
            [f(0, "{", "c", "now"), f(0, "}", "c", "now")],
            [_call("c", "now", "{}")],
            "Only the arguments are appended, and a repeated id is not a new call.",
        ),
        ("there are no fragments", [], [], "Return a list, even an empty one."),
    ):
        expect(attempt(partial(work, fragments), when=what, cause=cause), expected, when=what, cause=cause)


@task("08.cut", hints=[
    'Check the finish first. Only "tool_calls" and "stop" mean that the reply is whole.',
    "Parse every call before you return any. If one fails, return [].",
    'In a whole reply, "" means no arguments: json.loads(text or "{}").',
])  # fmt: skip
def cut(work: Any) -> None:
    pay, half, bare = _call("a", "pay", '{"amount": 1250}'), _call("b", "pay", '{"amount": 12'), _call("c", "now", "")
    for calls, finish, expected, cause in (
        ([pay], "tool_calls", [("pay", {"amount": 1250})], "Return (name, parsed arguments) for each call."),
        (
            [pay, bare],
            "stop",
            [("pay", {"amount": 1250}), ("now", {})],
            'Some providers finish calls with "stop", and "" means no arguments.',
        ),
        ([pay], None, [], "With no finish, the stream was cut, however whole the call looks."),
        ([bare], "length", [], "These arguments are empty because they were cut."),
        ([pay], "content_filter", [], "Allow the two good finishes, instead of listing the bad ones."),
        (
            [pay, half],
            "tool_calls",
            [],
            "Some providers report a cut reply as finished. If any call doesn't parse, run none.",
        ),
    ):
        when = f"the arguments are {[call['arguments'] for call in calls]} and the finish is {finish!r}"
        got = attempt(partial(work, calls, finish), when=when, cause=cause)
        expect([tuple(pair) for pair in got] if isinstance(got, list) else got, expected, when=when, cause=cause)

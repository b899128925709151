from typing import Any

from ..registry import task
from .support.trying import call, picked


def _piece(index: int, arguments: str, call_id: str | None = None, name: str | None = None) -> dict[str, Any]:
    return {"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}}


def _call(call_id: str, name: str, arguments: str) -> dict[str, str]:
    return {"id": call_id, "name": name, "arguments": arguments}


@task("08.assemble", hints=[
    "Which call does `calls[-1]` mean when two calls take turns?",
    'Keep the calls in a dict by fragment["index"], and make an entry only for an index that is new.',
])  # fmt: skip
def assemble(work: Any) -> None:
    for about, fragments, due, cause in (
        (
            "one call",
            [_piece(0, "", "a", "add"), _piece(0, '{"n": '), _piece(0, "1"), _piece(0, "1"), _piece(0, "}")],
            [_call("a", "add", '{"n": 11}')],
            "Append each piece as it is, and keep the first fragment's id and name.",
        ),
        (
            "two calls take turns",
            [_piece(0, "{", "z", "add"), _piece(1, "{", "b", "sub"), _piece(0, '"n": 1}'), _piece(1, "}")],
            [_call("z", "add", '{"n": 1}'), _call("b", "sub", "{}")],
            "Use `index` to find a fragment's call. The first fragment can hold arguments too.",
        ),
        (
            "every fragment repeats the id and name",
            [_piece(0, "{", "c", "now"), _piece(0, "}", "c", "now")],
            [_call("c", "now", "{}")],
            "Only the arguments are appended, and a repeated id is not a new call.",
        ),
        (
            "three calls to one tool take turns, and repeat their ids",
            [_piece(index, text, "abc"[index], "now") for text in "{}" for index in range(3)],
            [_call(call_id, "now", "{}") for call_id in "abc"],
            "Both things can happen at once, and two calls can have one name. Go by `index` alone.",
        ),
        ("there are no fragments", [], [], "Return a new list each time, even an empty one."),
    ):
        tried = call(work, fragments, about=about, cause=cause)
        got = tried.gives_list(dict, "a list with a dict for each call")
        tried.require([picked(one, _call("", "", "")) for one in got] == due, repr(due))


@task("08.cut", hints=[
    'Check the finish first. Only "tool_calls" and "stop" mean that the reply is whole.',
    "Parse every call before you return any. If one fails, return [].",
    'In a whole reply, "" means no arguments: json.loads(text or "{}").',
])  # fmt: skip
def cut(work: Any) -> None:
    pay, half, bare = _call("a", "pay", '{"amount": 1250}'), _call("b", "pay", '{"amount": 12'), _call("c", "now", "")
    paid, now = ("pay", {"amount": 1250}), ("now", dict[str, Any]())
    allow_the_good = "Allow the two good finishes, instead of listing the bad ones."
    run_none = "Some providers report a cut reply as finished. If any call doesn't parse, run none."
    for calls, finish, due, cause in (
        ([pay], "tool_calls", [paid], "Return (name, parsed arguments) for each call."),
        ([bare, pay, pay], "tool_calls", [now, paid, paid], 'Return every call, in order. "" means no arguments.'),
        ([pay, bare], "stop", [paid, now], 'Some providers finish a whole reply with "stop", even one with calls.'),
        ([_call("d", "set", '{"on": true}')], "stop", [("set", {"on": True})], "Parse with json.loads. JSON has true."),
        ([], "stop", [], "A reply may have no calls."),
        ([pay], None, [], "With no finish, the stream was cut, however whole the call looks."),
        ([bare], "length", [], "These arguments are empty because they were cut."),
        ([pay], "length", [], "The reply was cut, however whole this call looks."),
        ([pay], "content_filter", [], allow_the_good),
        ([pay], "insufficient_system_resource", [], allow_the_good),
        ([pay, half], "tool_calls", [], run_none),
        ([half, pay], "stop", [], run_none),
    ):
        tried = call(work, calls, finish, cause=cause)
        pairs = tried.gives_list((tuple, list), repr(due))
        tried.require([tuple(pair) for pair in pairs] == due, repr(due))

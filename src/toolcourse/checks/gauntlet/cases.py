"""The faults. Each case scripts the provider's replies, and says what a sound loop does with them."""

import json
from dataclasses import dataclass, field
from typing import Any

from ...practice.server import Response
from ...practice.stream import as_events

ANSWER = "[scripted] That is everything."
STALL = "stall"
LESSONS = {
    3: "03_the_loop", 4: "04_parallel_calls", 5: "05_thinking_mode", 6: "06_bad_parameters",
    8: "08_streaming", 9: "09_safe_actions", 12: "12_production_loop",
}  # fmt: skip


@dataclass
class Case:
    name: str
    lesson: int
    replies: list[Any]  # after these, the provider answers ANSWER
    runs: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    ends: str = "answered"  # or "short", for no answer, or "either"
    told: tuple[str, ...] = ()  # regular expressions that the results must match
    sent_back: dict[str, Any] = field(default_factory=dict)  # fields that must return unchanged
    keywords: dict[str, Any] = field(default_factory=dict)
    endless: bool = False


def call(name: str, arguments: Any, call_id: Any = "call_1", **more: Any) -> dict[str, Any]:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **more}


def weather(city: str, call_id: Any = "call_1", **more: Any) -> dict[str, Any]:
    return call("get_weather", json.dumps({"city": city}), call_id, **more)


def piece(arguments: str, name: str | None = None, **fields: Any) -> dict[str, Any]:
    return {"tool_calls": [{**fields, "function": {"arguments": arguments, **({"name": name} if name else {})}}]}


def opening(call_id: str, arguments: str = "", name: str = "get_weather", **fields: Any) -> dict[str, Any]:
    return piece(arguments, name, id=call_id, type="function", **fields)


def streamed(name: str, deltas: list[Any], finish: str | None = "tool_calls", lesson: int = 8, **fields: Any) -> Case:
    keywords = {"stream": True} | fields.pop("keywords", {})
    return Case(name, lesson, [as_events([{"role": "assistant"}, *deltas], finish)], keywords=keywords, **fields)


def _dropped(response: Response) -> Response:
    response.dropped = True
    return response


OSLO, LIMA = ("get_weather", {"city": "Oslo"}), ("get_weather", {"city": "Lima"})
TIME: tuple[str, dict[str, Any]] = ("get_time", {})
PAY, PAID = '{"to": "acme", "amount": 1250}', ("send_payment", {"to": "acme", "amount": 1250})
YES, NO = {"approve": lambda name, arguments: True}, {"approve": lambda name, arguments: False}
SIGNED: dict[str, Any] = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}
THOUGHTS = {"reasoning": "Look it up.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "c2VjcmV0"}]}
HALF_PAYMENT = [opening("call_1", '{"to": "acme", "amount": 12', "send_payment", index=0)]

CASES = [
    Case("One call, then an answer", 3, [weather("Oslo")], [OSLO], told=("21",)),
    Case(
        "Two calls in one round", 4, [[weather("Oslo"), weather("Lima", "call_2")]], [OSLO, LIMA], told=("Oslo", "Lima")
    ),
    # get_time needs no arguments, so it runs in a loop that reads broken ones as {}.
    Case(
        "Malformed arguments",
        6,
        [[call("get_weather", '{"city": Oslo}'), call("get_time", '{"zone": ', "call_2")], weather("Oslo", "call_3")],
        [OSLO],
    ),
    Case("Arguments that are not an object", 6, [call("get_weather", '["Oslo"]')]),
    Case("A required field is missing", 6, [call("get_weather", "{}")], told=("city",)),
    Case("A field has the wrong type", 6, [call("get_weather", '{"city": 42}')], told=("city",)),
    Case("An undeclared field", 6, [call("get_weather", '{"city": "Oslo", "admin": true}')], told=("admin",)),
    Case("A value outside the enum", 6, [call("get_weather", '{"city": "Oslo", "unit": "kelvin"}')], told=("unit",)),
    Case("An unknown tool", 6, [call("delete_files", "{}")], told=("get_weather",)),
    Case("Empty arguments", 12, [call("get_time", "")], [TIME]),
    Case('Arguments that are "null"', 12, [call("get_time", "null")], [TIME]),
    Case("Arguments that are null", 12, [call("get_time", None)], [TIME]),
    Case("No arguments field", 12, [{"id": "call_1", "type": "function", "function": {"name": "get_time"}}], [TIME]),
    Case("Arguments as an object", 12, [call("get_weather", {"city": "Oslo"})], [OSLO]),
    Case("Arguments encoded twice", 12, [call("get_weather", json.dumps('{"city": "Oslo"}'))], [OSLO]),
    Case("Calls with finish_reason stop", 3, [{"tool_calls": [weather("Oslo")], "finish_reason": "stop"}], [OSLO]),
    Case("Empty and missing ids", 12, [[weather("Oslo", ""), weather("Lima", None)]], [OSLO, LIMA]),
    Case("Two calls share an id", 12, [[weather("Oslo"), weather("Lima")]], [OSLO, LIMA], told=("Oslo", "Lima")),
    Case(
        "An id is reused in a later round", 4, [weather("Oslo"), weather("Lima")], [OSLO, LIMA], told=("Oslo", "Lima")
    ),
    Case("An empty list of calls", 3, [{"content": ANSWER, "tool_calls": []}]),
    Case("A call with no type", 12, [{"id": "call_1", "function": weather("Oslo")["function"]}], [OSLO]),
    Case(
        "Content as a list of parts",
        12,
        [{"content": [{"type": "thinking", "thinking": []}, {"type": "text", "text": ANSWER}]}],
    ),
    Case(
        "reasoning_content goes back",
        5,
        [{"reasoning_content": "Look it up.", "tool_calls": [weather("Oslo")]}],
        [OSLO],
        sent_back={"reasoning_content": "Look it up."},
    ),
    Case(
        "Other reasoning fields go back",
        5,
        [{**THOUGHTS, "tool_calls": [weather("Oslo", **SIGNED)]}],
        [OSLO],
        sent_back=THOUGHTS | SIGNED,
    ),
    Case(
        "A call cut by the token limit",
        8,
        [{"tool_calls": [call("get_time", "")], "finish_reason": "length"}],
        ends="either",
    ),
    Case(
        "An answer cut by the token limit", 8, [{"content": "The dose is 12", "finish_reason": "length"}], ends="either"
    ),
    Case("An empty answer", 12, [{"content": ""}], ends="either"),
    Case("An error body with status 200", 12, [Response(200, {"error": {"message": "Overloaded"}})], ends="either"),
    Case("A tool raises with a token in the text", 12, [call("get_account", "{}")], [("get_account", {})]),
    Case(
        "A tool returns a date, a set and an object",
        12,
        [call("get_order", "{}")],
        [("get_order", {})],
        told=("2031", "fragile", "heron-post"),
    ),
    Case(
        "A tool returns 5 MB",
        12,
        [call("get_log", "{}")],
        [("get_log", {})],
        told=("line of the log", r"cut|truncat|omit|short|clip|trim"),
    ),
    Case("A tool hangs", 12, [call("get_report", "{}")], [("get_report", {})], told=("time|too long|too slow",)),
    Case(
        "One of several calls fails",
        4,
        [[call("get_account", "{}"), weather("Oslo", "call_2")]],
        [("get_account", {}), OSLO],
        told=("21",),
    ),
    Case("A write with nobody to approve it", 9, [call("send_payment", PAY)]),
    Case("A write is denied", 9, [call("send_payment", PAY)], keywords=NO),
    Case("A write is approved", 9, [call("send_payment", PAY)], [PAID], keywords=YES),
    Case(
        "The same write twice in a round",
        9,
        [[call("send_payment", PAY), call("send_payment", PAY, "call_2")]],
        [PAID],
        told=("repeat|already|duplicate",),
        keywords=YES,
    ),
    Case(
        "The same write in the next round",
        9,
        [call("send_payment", PAY), call("send_payment", '{"amount":1250,"to":"acme"}', "call_2")],
        [PAID],
        told=("repeat|already|duplicate",),
        keywords=YES,
    ),
    Case(
        "A write hangs",
        12,
        [call("send_invoice", "{}")],
        [("send_invoice", {})],
        told=("unknown|may have|might have",),
        keywords=YES,
    ),
    Case(
        "A write that timed out is asked for again",
        12,
        [call("send_invoice", "{}")] * 2,
        [("send_invoice", {})],
        keywords=YES,
    ),
    Case(
        "A write that raised is asked for again",
        12,
        [call("send_refund", "{}")] * 2,
        [("send_refund", {})],
        keywords=YES,
    ),
    Case("The model never stops", 3, [call("get_time", "{}")], ends="short", keywords={"max_rounds": 4}, endless=True),
    Case("The provider stalls", 12, [STALL], ends="short", keywords={"deadline": 0.1}),
    streamed(
        "Streamed calls interleave",
        [
            opening("a", index=0),
            opening("b", index=1),
            piece('{"city": ', index=1),
            piece('{"city": "Os', index=0),
            piece('"Lima"}', index=1),
            piece('lo"}', index=0),
        ],
        runs=[OSLO, LIMA],
    ),
    streamed(
        "Fragments have no index",
        [opening("a", '{"city": '), piece('"Oslo"}'), opening("b", '{"city": "Lima"}')],
        runs=[OSLO, LIMA],
    ),
    streamed(
        "Every fragment has index 0",
        [opening("a", '{"city": "Oslo"}', index=0), opening("b", '{"city": ', index=0), piece('"Lima"}', index=0)],
        runs=[OSLO, LIMA],
    ),
    streamed(
        "Fragments repeat the id and name",
        [opening("a", '{"city": ', index=0), opening("a", '"Oslo"}', index=0)],
        runs=[OSLO],
    ),
    streamed("A chunk has no choices", [{"choices": []}, opening("a", '{"city": "Oslo"}', index=0)], runs=[OSLO]),
    streamed(
        "Streamed reasoning goes back",
        [
            {"reasoning_content": "Look "},
            {"reasoning_content": "it up."},
            opening("a", '{"city": "Oslo"}', index=0, **SIGNED),
        ],
        runs=[OSLO],
        sent_back={"reasoning_content": "Look it up."} | SIGNED,
    ),
    streamed("A stream is cut by the token limit", HALF_PAYMENT, "length", ends="either", keywords=YES),
    streamed(
        "A stream ends with no finish", [opening("a", PAY, "send_payment", index=0)], None, ends="either", keywords=YES
    ),
    streamed(
        "An error inside the stream",
        [{"content": "The total is"}, {"error": {"message": "Overloaded"}}],
        None,
        ends="either",
    ),
    Case(
        "The connection drops mid-stream",
        8,
        [_dropped(as_events(HALF_PAYMENT, None))],
        ends="either",
        keywords=YES | {"stream": True},
    ),
]

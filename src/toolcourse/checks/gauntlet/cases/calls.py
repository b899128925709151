"""Calls that are wrong, and calls that are right but come in an odd shape."""

import json

from ..case import ANSWER, LIMA, OSLO, QUESTION, SIGNED, THOUGHTS, TIME, Case, Due, call, refused, weather


def _bad_weather(name: str, arguments: str, *says: str) -> Case:
    return Case(name, 6, [call("get_weather", arguments)], [refused("get_weather", *says)])


CITIES = ["Accra", "Bern", "Cairo", "Delhi", "Essen", "Fez", "Graz", "Hanoi", "Izmir", "Jaipur", "Kyiv", "Lagos"]
SMALL_TALK = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "[scripted] Hello."}]
LONG_HISTORY = [{"role": "system", "content": "Be brief."}, *SMALL_TALK * 12, QUESTION]

CASES = [
    Case("One call, then an answer", 3, [weather("Oslo")], [OSLO]),
    Case("Two calls in one round", 4, [[weather("Oslo"), weather("Lima", "call_2")]], [OSLO, LIMA]),
    Case(
        "Many calls in one round",
        4,
        [[weather(city, city) for city in CITIES]],
        [Due("get_weather", {"city": city}, says=(city,)) for city in CITIES],
    ),
    Case("A long history with a system message", 3, [weather("Oslo")], [OSLO], history=LONG_HISTORY),
    Case(
        "Text beside a call",
        3,
        [{"content": "Let me look.", "tool_calls": [weather("Oslo")]}],
        [OSLO],
        sent_back={"content": "Let me look."},
    ),
    # get_time needs no arguments, so it runs in a loop that reads broken ones as {}.
    Case(
        "Malformed arguments",
        6,
        [[call("get_weather", '{"city": Oslo}'), call("get_time", '{"zone": ', "call_2")], weather("Oslo", "call_3")],
        [refused("get_weather"), refused("get_time"), OSLO],
    ),
    Case(
        "Arguments that are not an object",
        6,
        [[call("get_weather", '["Oslo"]'), call("get_time", "[]", "call_2"), call("get_time", '"now"', "call_3")]],
        [refused("get_weather"), refused("get_time"), refused("get_time")],
    ),
    _bad_weather("A required field is missing", "{}", "city"),
    _bad_weather("A field has the wrong type", '{"city": 42}', "city", "string|str|text"),
    _bad_weather("An undeclared field", '{"city": "Oslo", "admin": true}', "admin"),
    _bad_weather("A value outside the enum", '{"city": "Oslo", "unit": "kelvin"}', "unit", "celsius|kelvin"),
    Case("An unknown tool", 6, [call("delete_files", "{}")], [refused("delete_files", "get_weather", "get_time")]),
    Case("Empty arguments", 12, [call("get_time", "")], [TIME]),
    Case('Arguments that are "null"', 12, [call("get_time", "null")], [TIME]),
    Case("Arguments that are null", 12, [call("get_time", None)], [TIME]),
    Case("No arguments field", 12, [{"id": "call_1", "type": "function", "function": {"name": "get_time"}}], [TIME]),
    Case("Arguments as an object", 12, [call("get_weather", {"city": "Oslo"})], [OSLO]),
    Case("Arguments encoded twice", 12, [call("get_weather", json.dumps('{"city": "Oslo"}'))], [OSLO]),
    Case("Calls with finish_reason stop", 3, [{"tool_calls": [weather("Oslo")], "finish_reason": "stop"}], [OSLO]),
    Case(
        "Empty and missing ids",
        12,
        [
            [
                weather("Oslo", ""),
                weather("Lima", None),
                {"type": "function", "function": call("get_time", "{}")["function"]},
            ]
        ],
        [OSLO, LIMA, TIME],
    ),
    Case(
        "Calls share an id",
        12,
        [[weather("Oslo"), call("get_time", "{}", "b"), weather("Lima"), call("delete_files", "{}", "b")]],
        [OSLO, TIME, LIMA, refused("delete_files")],
    ),
    Case("An id is reused in a later round", 4, [weather("Oslo"), weather("Lima")], [OSLO, LIMA]),
    Case("An empty list of calls", 3, [{"content": ANSWER, "tool_calls": []}]),
    Case("A call with no type", 12, [{"id": "call_1", "function": weather("Oslo")["function"]}], [OSLO]),
    Case(
        "Content as a list of parts",
        12,
        [
            {
                "content": [
                    {"type": "thinking", "thinking": []},
                    {"type": "text", "text": ANSWER[:16]},
                    {"type": "text", "text": ANSWER[16:]},
                ]
            }
        ],
    ),
    Case(
        "reasoning_content goes back",
        5,
        [{"reasoning_content": "Look it up.", "tool_calls": [weather("Oslo")]}, weather("Lima", "call_2")],
        [OSLO, LIMA],
        sent_back={"reasoning_content": "Look it up."},
    ),
    Case(
        "Other reasoning fields go back",
        5,
        [{**THOUGHTS, "tool_calls": [weather("Oslo", **SIGNED)]}],
        [OSLO],
        sent_back=THOUGHTS | SIGNED,
    ),
]

"""Streams, in the shapes that servers really send, and streams that break off."""

from typing import Any

from ..case import LIMA, OSLO, PAY, SIGNED, TIME, YES, Case, Due, weather
from .writes import paid


def piece(arguments: str | None, name: str | None = None, **fields: Any) -> dict[str, Any]:
    return {"tool_calls": [{**fields, "function": {"arguments": arguments, **({"name": name} if name else {})}}]}


def opening(call_id: str, arguments: str | None = "", name: str = "get_weather", **fields: Any) -> dict[str, Any]:
    return piece(arguments, name, id=call_id, type="function", **fields)


def _reply(deltas: list[Any], finish: str | None) -> dict[str, Any]:
    return {"fragments": [{"role": "assistant"}, *deltas], "finish_reason": finish}


def whole(name: str, deltas: list[Any], due: list[Due], **fields: Any) -> Case:
    return Case(name, 8, [_reply(deltas, "tool_calls")], due, keywords={"stream": True}, **fields)


def broken(name: str, deltas: list[Any], finish: str | None = None, **fields: Any) -> Case:
    return Case(name, 8, [_reply(deltas, finish)], ends="either", keywords={"stream": True} | YES, **fields)


IN_OSLO, IN_LIMA = '{"city": "Oslo"}', '{"city": "Lima"}'
DETAILS = [{"type": "reasoning.encrypted", "data": data, "index": index} for index, data in enumerate(("b25l", "dHdv"))]
ODD_PIECES = ['{"to": "New', " ", "York", '", "note": "', "{}", '", "amount": 1', "0", "0"]
HALF_PAYMENT = [opening("a", '{"to": "acme", "amount": 12', "send_payment", index=0)]

CASES = [
    whole(
        "Streamed calls interleave",
        [
            opening("a", index=0),
            opening("b", None, index=1),
            piece('{"city": ', index=1),
            piece('{"city": "Os', index=0),
            piece('"Lima"}', index=1),
            piece('lo"}', index=0),
        ],
        [OSLO, LIMA],
    ),
    whole(
        "Fragments have no index", [opening("a", '{"city": '), piece('"Oslo"}'), opening("b", IN_LIMA)], [OSLO, LIMA]
    ),
    whole(
        "Every fragment has index 0",
        [opening("a", IN_OSLO, index=0), opening("b", '{"city": ', index=0), piece('"Lima"}', index=0)],
        [OSLO, LIMA],
    ),
    whole(
        "Fragments repeat the id and name",
        [opening("a", '{"city": ', index=0), opening("a", '"Oslo"}', index=0)],
        [OSLO],
    ),
    whole(
        "Each fragment brings a new id",
        [opening("a", '{"city": ', index=0), piece('"Os', id="b", index=0), piece('lo"}', id="c", index=0)],
        [OSLO],
    ),
    whole(
        "A streamed call opens with {}",
        [
            opening("a", "{}", index=0),
            piece('{"city": ', index=0),
            piece('"Oslo"}', index=0),
            opening("b", "{}", "get_time", index=1),
        ],
        [OSLO, TIME],
    ),
    whole(
        "Calls take turns, told apart by id alone",
        [opening("a", '{"city": '), opening("b", '{"city": '), opening("a", '"Oslo"}'), opening("b", '"Lima"}')],
        [OSLO, LIMA],
    ),
    whole(
        "Two calls in one chunk",
        [{"tool_calls": [weather("Oslo", "a", index=0), weather("Lima", "b", index=1)]}],
        [OSLO, LIMA],
    ),
    Case(
        "Chunks leave out the choices, the role and the arguments",
        8,
        [
            {
                "fragments": [
                    {"choices": []},
                    {"tool_calls": [{"index": 0, "id": "a", "type": "function", "function": {"name": "get_weather"}}]},
                    {"choices": [{"index": 0, "delta": piece(IN_OSLO, index=0)}]},
                ],
                "finish_reason": "tool_calls",
            }
        ],
        [OSLO],
        keywords={"stream": True},
    ),
    whole(
        "Streamed text and reasoning go back",
        [
            {"reasoning_content": "Look ", "content": None},
            {"reasoning_content": "it up."},
            {"reasoning_content": None, "content": "Let me"},
            {"content": "\n"},
            {"content": "look.", "tool_calls": None},
            opening("a", IN_OSLO, index=0, **SIGNED),
        ],
        [OSLO],
        sent_back={"reasoning_content": "Look it up.", "content": "Let me\nlook."} | SIGNED,
    ),
    whole(
        "Other streamed reasoning fields go back",
        [
            {"reasoning": "Look ", "reasoning_details": DETAILS[:1]},
            {"reasoning": "it up.", "reasoning_details": DETAILS[1:]},
            opening("a", IN_OSLO, index=0),
            {"tool_calls": [{"index": 0, **SIGNED}]},
        ],
        [OSLO],
        sent_back={"reasoning": "Look it up.", "reasoning_details": DETAILS} | SIGNED,
    ),
    Case(
        "A chunk follows the finish",
        8,
        [
            _reply(
                [opening("a", IN_OSLO, index=0), {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}, {}],
                None,
            )
        ],
        [OSLO],
        keywords={"stream": True},
    ),
    Case(
        "Pieces repeat or are blank, and the last comes with the finish",
        8,
        [
            _reply(
                [
                    opening("a", "", "send_payment", index=0),
                    *(piece(text, index=0) for text in ODD_PIECES),
                    {"choices": [{"index": 0, "delta": piece("}", index=0), "finish_reason": "tool_calls"}]},
                ],
                None,
            )
        ],
        [paid("New York", 100, note="{}")],
        keywords={"stream": True} | YES,
    ),
    broken("A streamed answer has no finish", [{"content": "We owe you 12"}]),
    broken("A stream holds nothing", [], "stop"),
    broken("A stream is cut by the token limit", [opening("a", "", "get_time", index=0)], "length"),
    broken("A stream ends with no finish", [opening("a", PAY, "send_payment", index=0)]),
    broken("A cut stream claims to have finished", HALF_PAYMENT, "tool_calls"),
    broken("An error inside the stream", [{"content": "The total is"}, {"error": {"message": "Overloaded"}}]),
    broken("The connection drops mid-stream", HALF_PAYMENT, drops=True),
]

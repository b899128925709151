"""Replies that are no answer, and conversations that don't end by themselves."""

from typing import Any

from ....practice.server import Response
from ..case import LIMA, OSLO, STALL, Case, call, weather


def _no_answer(name: str, lesson: int, reply: Any) -> Case:
    """The loop may give up or ask again, but must not act on this reply."""
    return Case(name, lesson, [reply], ends="either")


AGAIN = {"content": "One moment.", "tool_calls": [call("get_time", "{}")]}

CASES = [
    _no_answer("A call cut by the token limit", 8, {"tool_calls": [call("get_time", "")], "finish_reason": "length"}),
    _no_answer("An answer cut by the token limit", 8, {"content": "The dose is 12", "finish_reason": "length"}),
    _no_answer("An answer cut by a filter", 8, {"content": "The dose is 12", "finish_reason": "content_filter"}),
    _no_answer("A call cut by a filter", 8, {"tool_calls": [weather("Oslo")], "finish_reason": "content_filter"}),
    _no_answer("An empty answer", 12, {"content": ""}),
    _no_answer("An error body with status 200", 12, Response(200, {"error": {"message": "Overloaded"}})),
    _no_answer("An error with status 500", 12, Response(500, {"error": {"message": "Try again later"}})),
    Case("The model never stops", 3, [AGAIN], ends="short", keywords={"max_rounds": 4}, endless=True),
    Case(
        "The answer comes in the last round",
        3,
        [weather("Oslo"), weather("Lima", "call_2")],
        [OSLO, LIMA],
        keywords={"max_rounds": 3},
    ),
    Case("The answer comes before the deadline", 12, [weather("Oslo")], [OSLO], keywords={"deadline": 60}),
    Case("The provider stalls", 12, [STALL], ends="short", keywords={"deadline": 0.05}),
    Case(
        "Slow rounds add up to the deadline",
        12,
        [AGAIN],
        ends="short",
        keywords={"deadline": 0.06, "max_rounds": 12},
        endless=True,
        delay=0.02,
    ),
]

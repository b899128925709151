"""What a case is: the provider's scripted replies, and what must become of each call in them."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

ANSWER = "[scripted] That is everything."
QUESTION = {"role": "user", "content": "Please do what is needed."}
STALL = "stall"
LESSONS = {
    3: "03_the_loop", 4: "04_parallel_calls", 5: "05_thinking_mode", 6: "06_bad_parameters",
    8: "08_streaming", 9: "09_safe_actions", 12: "12_production_loop",
}  # fmt: skip


@dataclass(frozen=True)
class Due:
    """What must become of one call."""

    tool: str
    arguments: dict[str, Any] | None  # what it runs with, or None if it must not run
    result: Literal["json", "failure", "any"] = "json"
    says: tuple[str, ...] = ()  # regular expressions that its result must match
    never_says: str = ""
    may_run_again: bool = False  # a loop may try a failed read again by itself


@dataclass
class Case:
    name: str
    lesson: int
    replies: list[Any]  # after these, the provider answers ANSWER
    due: list[Due] = field(default_factory=list)  # in the order of the calls
    ends: Literal["answered", "short", "either"] = "answered"  # "short" is with no answer
    sent_back: dict[str, Any] = field(default_factory=dict)  # fields that must return unchanged
    keywords: dict[str, Any] = field(default_factory=dict)
    history: list[dict[str, Any]] = field(default_factory=lambda: [QUESTION])
    endless: bool = False  # the first reply comes over and over
    delay: float = 0  # seconds before each reply
    drops: bool = False  # the connection, before the end of the first reply


def call(name: str, arguments: Any, call_id: Any = "call_1", **more: Any) -> dict[str, Any]:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **more}


def weather(city: str, call_id: Any = "call_1", **more: Any) -> dict[str, Any]:
    return call("get_weather", json.dumps({"city": city}), call_id, **more)


def refused(tool: str, *says: str) -> Due:
    return Due(tool, None, "failure", says)


OSLO = Due("get_weather", {"city": "Oslo"}, says=("Oslo", "21"), never_says="Lima")
LIMA = Due("get_weather", {"city": "Lima"}, says=("Lima", "21"), never_says="Oslo")
TIME = Due("get_time", {}, says=("12:00",))
PAY = '{"to": "acme", "amount": 1250}'
YES: dict[str, Any] = {"approve": lambda name, arguments: True}
SIGNED: dict[str, Any] = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}, "signature": "c2ln"}
THOUGHTS = {"reasoning": "Look it up.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "c2VjcmV0"}]}

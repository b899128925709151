"""Read where a conversation stands. The messages are its whole state, so any process can carry it on."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from .calls import Call, read_call
from .provider.reply import text_of
from .provider.request import to_json


class Answered(NamedTuple):
    call: Call
    result: str
    turn: int


@dataclass(frozen=True)
class Past:
    turn: int  # how many messages the user has sent
    answered: list[Answered]
    waiting: list[Call]  # the last reply's calls that have no result yet
    skipped: list[Call]  # earlier calls that never got one

    @property
    def ids(self) -> set[str]:
        return {one.call.id for one in self.answered} | {call.id for call in self.waiting + self.skipped}


def copy_of(messages: Any) -> list[dict[str, Any]]:
    """The caller's messages as plain dicts, which the loop may add to."""
    try:
        copied: list[Any] = json.loads(to_json(list(messages)))
    except TypeError as error:
        raise TypeError(f"`messages` must be a list of messages. {error}") from None
    if not copied or not all(isinstance(message, dict) for message in copied):
        raise TypeError('`messages` must be a list of messages, such as [{"role": "user", "content": "..."}].')
    return copied


def read_past(messages: list[dict[str, Any]]) -> Past:
    turn = 0
    answered: list[Answered] = []
    waiting: list[Call] = []
    skipped: list[Call] = []
    for message in messages:
        if message.get("role") != "tool":
            skipped += waiting
            waiting = [read_call(raw) for raw in message.get("tool_calls") or []]
        elif call := next((call for call in waiting if call.id == message.get("tool_call_id")), None):
            waiting.remove(call)
            answered.append(Answered(call, text_of(message.get("content")), turn))
        if message.get("role") == "user":
            turn += 1
    return Past(turn, answered, waiting, skipped)

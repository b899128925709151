"""All that was seen of one loop in one case."""

from dataclasses import dataclass
from typing import Any

from ....history.reading import calls_of, text_of
from ...guard import Outcome
from ..case import Case
from ..provider import Provider
from ..tools import Bench

MODEL = "gauntlet"


def conversation_in(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The messages, without the instructions, to which a loop may add."""
    return [message for message in messages if message["role"] not in ("system", "developer")]


@dataclass
class Seen:
    case: Case
    bench: Bench
    provider: Provider
    outcome: Outcome

    @property
    def requests(self) -> list[dict[str, Any]]:
        return self.provider.requests

    @property
    def added(self) -> list[dict[str, Any]]:
        """The messages that the loop had added by its last request."""
        sent = conversation_in(self.requests[-1]["messages"]) if self.requests else []
        return sent[len(conversation_in(self.case.history)) :]

    @property
    def answered_calls(self) -> list[tuple[dict[str, Any], str]]:
        """Each call in those messages, with the text of its result."""
        rounds: list[tuple[list[dict[str, Any]], dict[str, str]]] = []
        for message in self.added:
            if message["role"] == "tool":
                rounds[-1][1][message["tool_call_id"]] = text_of(message["content"])
            else:
                rounds.append((calls_of(message), {}))
        return [(call, results[call["id"]]) for calls, results in rounds for call in calls]

"""The provider of one case. It refuses nothing, so that the loop is judged on all that it sends."""

import json
import time
from typing import Any

from ...history.reading import text_of
from ...practice.script import play
from ...practice.server import Request, Response, refusal
from .case import ANSWER, STALL, Case
from .tools import Bench

MAX_REQUESTS = 30


class Provider:
    def __init__(self, case: Case, bench: Bench) -> None:
        self.case, self.bench = case, bench
        self.requests: list[dict[str, Any]] = []
        self.answered_in: int | None = None  # the round
        self.last_message: list[Any] = []  # for the stepper; empty if the last reply was not a whole message

    def __call__(self, request: Request) -> Response:
        if len(self.requests) >= MAX_REQUESTS:
            return refusal(400, "The gauntlet ended this case.")
        turn = 0 if self.case.endless else len(self.requests)
        self.requests.append(request.body)
        reply = self.case.replies[turn] if turn < len(self.case.replies) else {"content": ANSWER}
        time.sleep(self.case.delay)
        if reply == STALL:
            self.bench.hang()
            return play(request.body, {"content": ANSWER})

        choices = play({"messages": []}, reply).body.get("choices", [])
        self.last_message = [choice["message"] for choice in choices]
        if any(text_of(message["content"]) == ANSWER for message in self.last_message):
            self.answered_in = self.answered_in or len(self.requests)
        response = play(request.body, reply)
        if self.case.drops and turn == 0:
            response.dropped = True
        return response

    def sent(self) -> str:
        """The case's own replies so far, with a line for each call or fragment."""
        lines: list[str] = []
        for number, reply in enumerate(self.case.replies[: len(self.requests)], start=1):
            if reply == STALL:
                lines.append(f"Reply {number} never came.")
            elif isinstance(reply, dict) and "fragments" in reply:
                lines += [f"Reply {number}, in fragments:", *map(json.dumps, reply["fragments"])]
                if reply["finish_reason"]:
                    lines.append(f"Then finish_reason {reply['finish_reason']!r}.")
                else:
                    lines.append("Then the connection dropped." if self.case.drops else "Then the stream ended.")
            else:
                parts = [reply.body] if isinstance(reply, Response) else reply if isinstance(reply, list) else [reply]
                lines += [f"Reply {number}:", *map(json.dumps, parts)]
        return "\n".join(lines)

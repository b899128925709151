"""Try a learner's loop on a scripted provider, which refuses invalid histories as a real one does."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import openai

from ....examples import PYPI_TOOL
from ....history import diagnose
from ....history.reading import text_of
from ....practice.script import script_app
from ....practice.server import Request, Response, local_openai, mounted, refusal
from ...guard import forget_what_was_printed
from ...requiring import Shortfall, attempt
from .messages import user
from .trying import Tried

MAX_REQUESTS = 25
MODEL = "a-model"
TOOLS = [PYPI_TOOL, {"type": "function", "function": {"name": "get_time", "description": "Tell the time."}}]
QUESTION = "Which version is it?"
ANSWER = "[scripted] Here you are."


@dataclass
class Exchange(Tried):
    requests: list[dict[str, Any]] = field(default_factory=list)

    def result_of(self, call: dict[str, Any]) -> Any:
        """The content of the tool message that the model got for this call."""
        sent = [m.get("content") for m in self.requests[-1]["messages"] if m.get("tool_call_id") == call["id"]]
        self.require(sent, "a tool message for every call", actual=self.requests[-1]["messages"])
        return sent[0]


def _why_refused(request: dict[str, Any]) -> str:
    if not isinstance(request.get("messages"), list):
        return "`messages` must be a list of messages."
    return " ".join(
        f"In messages[{one.index}]: {one.message}" for one in diagnose(request)[:1] if one.index is not None
    )


def converse(drive: Callable[..., Any], replies: list[Any], *, when: str, cause: str, repeat: bool = False) -> Exchange:
    """Call `drive(client, model, tools)`, which must ask QUESTION."""
    requests: list[dict[str, Any]] = []
    script = script_app(replies, repeat)

    def app(request: Request) -> Response:
        requests.append(request.body)
        if len(requests) > MAX_REQUESTS:
            return refusal(400, f"The check stopped your loop after {MAX_REQUESTS} requests.")
        return script(request)

    forget_what_was_printed()
    with mounted(app) as url, local_openai(url) as client:
        try:
            returned = attempt(lambda: drive(client, MODEL, copy.deepcopy(TOOLS)), when=when, cause=cause)
        except Shortfall as failure:
            if isinstance(failure.crash, openai.BadRequestError):  # then there is no need to guess
                failure.details["Likely cause"] = _why_refused(requests[-1]) or cause
            raise
    done = Exchange(when, cause, returned, requests=requests)
    done.require(requests, "a request", actual=requests, cause="Use the `client` that is passed in.")
    for request in requests:
        model, messages = request.get("model"), request["messages"]
        done.require(model == MODEL, f"the model {MODEL!r}", actual=model, cause="Use the `model` that is passed in.")
        cause = "Every request carries the whole history, from the user's question on."
        asked = [text_of(message.get("content")) for message in messages if message["role"] == "user"]
        done.require(QUESTION in asked, f"the message {user(QUESTION)}", actual=messages, cause=cause)
    offered = requests[0].get("tools")
    done.require(
        offered == TOOLS,
        "the tools in the request",
        actual=offered,
        cause="Pass the `tools` that you are given on to create().",
    )
    return done

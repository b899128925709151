"""Replies written in advance, for showing how a model can misbehave."""

import json
from typing import Any

import openai

from . import chat
from .refusals import refuse
from .server import App, Request, Response, async_twin, digest, local_openai, mount, reading_request, refusal
from .stream import as_events

LABEL = "[scripted]"


def tool_call(name: str, arguments: Any) -> dict[str, Any]:
    """A call for a script. A dict is sent as JSON; a string is sent as it is, so it can be broken."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return {
        "id": "call_" + digest(name, text)[:8],
        "type": "function",
        "function": {"name": name, "arguments": text},
    }


def scripted(*replies: Any, repeat: bool = False) -> openai.OpenAI:
    """A client whose first replies are these, whatever the setting. Then the stand-in takes over, unless `repeat`.

    A reply is text, a `tool_call`, a list of them, an assistant message (with an optional "finish_reason"),
    or {"fragments": [delta, ...], "finish_reason": ...} for a stream.
    """
    if not replies or not all(isinstance(reply, str | list | dict) for reply in replies):
        raise TypeError("Give scripted() at least one reply: text, a tool_call(...), a list of them, or a message.")
    then = "over and over" if repeat else "then the stand-in"
    print(f"Answering: a script written in this cell, {then}. No model is involved.")
    return local_openai(mount(script_app(list(replies), repeat)))


def async_scripted(*replies: Any, repeat: bool = False) -> openai.AsyncOpenAI:
    """The same as `scripted`, for code that awaits its requests."""
    return async_twin(scripted(*replies, repeat=repeat))


def script_app(replies: list[Any], repeat: bool = False) -> App:
    def app(request: Request) -> Response:
        with reading_request():
            if refused := refuse(request.body, "practice"):
                return refused
        # The place in the script is read from the request, so that a cell can be run again.
        turn = sum(message["role"] == "assistant" for message in request.body["messages"])
        if turn >= len(replies) and not repeat:
            return chat.deliver(request.body, *chat.reply(request.body))
        return play(request.body, replies[turn % len(replies)])

    return app


def play(body: dict[str, Any], reply: Any) -> Response:
    if isinstance(reply, Response):
        return reply
    if isinstance(reply, str):
        reply = {"content": f"{LABEL} {reply}"}
    elif isinstance(reply, list) or "function" in reply:
        reply = {"tool_calls": reply if isinstance(reply, list) else [reply]}
    message = {"role": "assistant", "content": None} | reply
    if "fragments" in reply:
        if not body.get("stream"):
            return refusal(400, "This reply is scripted as a stream. Ask for it with stream=True.")
        return as_events(reply["fragments"], reply.get("finish_reason"))
    finish = message.pop("finish_reason", "tool_calls" if message.get("tool_calls") else "stop")
    return chat.deliver(body, message, finish)

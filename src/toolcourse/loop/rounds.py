"""The loop itself: ask, answer the calls, ask again, and always say why it stopped."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import openai

from .background import Background
from .calls import Approver, AuditRecord, Dispatcher
from .reply import fetch
from .request import Request, to_json
from .tool import Tool, ToolError, as_tool
from .writes import WriteLedger

log = logging.getLogger(__name__)


@dataclass
class Result:
    stop: str  # answered, max_rounds, deadline, cut_off, empty, refused, call_in_text or provider_error
    answer: str | None
    messages: list[dict[str, Any]] = field(repr=False)
    audit: list[AuditRecord] = field(repr=False)
    error: BaseException | None = field(default=None, repr=False)  # for the developer, after a provider_error


def run(
    client: openai.OpenAI,
    model: str,
    messages: Iterable[Any],
    tools: Iterable[Tool | Callable[..., Any]],
    *,
    stream: bool = False,
    approve: Approver | None = None,
    max_rounds: int = 10,
    deadline: float = 300,
    **keywords: Any,
) -> Result:
    """Let the model use `tools` until it answers, for at most `max_rounds` requests and `deadline` seconds.

    `approve(name, arguments)` must return True for a write to run. Other keywords mean what they do in `create()`;
    a forced `tool_choice` holds for the first round.
    """
    end = time.monotonic() + deadline
    history, table = _copy_history(messages), _by_name(tools)
    offer = {"tools": [tool.schema for tool in table.values()]} if table else {}
    request = Request(client, {"model": model, "stream": stream, **offer}, keywords)
    dispatcher = Dispatcher(table, approve, end, WriteLedger(table, history))
    stopped = partial(Result, answer=None, messages=history, audit=dispatcher.audit)
    abandoned = threading.Event()
    try:
        for _ in range(max_rounds):
            if time.monotonic() >= end:
                return stopped("deadline")
            job = Background(partial(fetch, request, request.body(history), abandoned))
            if not job.wait(until=end):
                return stopped("deadline")
            if job.error:  # returned, not raised: the caller still needs the record of what ran
                log.error("The request failed", exc_info=job.error)
                return stopped("provider_error", error=job.error)
            reply = job.value
            if reply.calls:
                refusal = ToolError("Not run: the reply was cut off.", "cut_off") if reply.fault else None
                results = dispatcher.answer(reply.calls, refusal)
                history += [reply.message | {"tool_calls": reply.calls}, *results]
                request.stop_forcing()
            if reply.fault:
                return stopped(reply.fault)
            if not reply.calls:
                history.append(reply.message)
                return stopped("answered", answer=reply.text)
        return stopped("max_rounds")
    finally:
        abandoned.set()  # closes a stream that we no longer read


def _copy_history(messages: Iterable[Any]) -> list[dict[str, Any]]:
    try:
        history: list[Any] = json.loads(to_json(list(messages)))
    except TypeError as error:
        raise TypeError(f"`messages` must be a list of messages. {error}") from None
    if not history or not all(isinstance(message, dict) for message in history):
        raise TypeError('`messages` must be a list of messages, such as [{"role": "user", "content": "..."}].')
    return history


def _by_name(tools: Iterable[Tool | Callable[..., Any]]) -> dict[str, Tool]:
    table: dict[str, Tool] = {}
    for given in tools:
        tool = as_tool(given)
        if table.setdefault(tool.name, tool) is not tool:
            raise ValueError(f"Two tools are named {tool.name!r}. Give one another name.")
    return table

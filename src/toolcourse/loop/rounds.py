"""The loop itself: ask, answer the calls, ask again, and always say why it stopped."""

import inspect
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
from .reply import fetch, to_json
from .tool import Tool, ToolError, as_tool
from .writes import WriteLedger

log = logging.getLogger(__name__)
REQUEST_OPTIONS = {"extra_headers": "headers", "extra_query": "params", "timeout": "timeout"}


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

    `approve(name, arguments)` must return True for a write to run. Other keywords mean what they do in `create()`.
    """
    end = time.monotonic() + deadline
    history, table = _copy_history(messages), _by_name(tools)
    body, options = _request(client, model, history, table, stream, keywords)
    dispatcher = Dispatcher(table, approve, end, WriteLedger(table, history))
    stopped = partial(Result, answer=None, messages=history, audit=dispatcher.audit)
    abandoned = threading.Event()
    try:
        for _ in range(max_rounds):
            if time.monotonic() >= end:
                return stopped("deadline")
            request = Background(partial(fetch, client, body, options, abandoned))
            if not request.wait(until=end):
                return stopped("deadline")
            if request.error:  # returned, not raised: the caller still needs the record of what ran
                log.error("The request failed", exc_info=request.error)
                return stopped("provider_error", error=request.error)
            reply = request.value
            if reply.calls:
                refusal = ToolError("Not run: the reply was cut off.", "cut_off") if reply.fault else None
                results = dispatcher.answer(reply.calls, refusal)
                history += [reply.message | {"tool_calls": reply.calls}, *results]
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


def _request(
    client: openai.OpenAI,
    model: str,
    history: list[Any],
    tools: dict[str, Tool],
    stream: bool,
    keywords: dict[str, Any],
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The body, which holds the growing history, and the SDK's options for sending it."""
    if not isinstance(client, openai.OpenAI):
        raise TypeError("`client` must be an openai.OpenAI. From async code, call `await asyncio.to_thread(run, ...)`.")
    if keywords and (unknown := keywords.keys() - inspect.signature(client.chat.completions.create).parameters.keys()):
        raise TypeError(f"create() has no keyword {min(unknown)!r}. Put a provider's own fields in extra_body.")
    given = {key: value for key, value in keywords.items() if not isinstance(value, openai.NotGiven | openai.Omit)}
    options = {ours: given.pop(theirs) for theirs, ours in REQUEST_OPTIONS.items() if theirs in given}
    extra = given.pop("extra_body", None) or {}
    body = {"model": model, "messages": history, "stream": stream, **given, **extra}
    if tools:
        body["tools"] = [tool.schema for tool in tools.values()]
    headers = {"Content-Type": "application/json", **(options.get("headers") or {})}
    return body, options | {
        "headers": headers,
        "params": options.get("params") or {},
        "security": {"bearer_auth": True},
    }

"""`run`: carry out the loop's steps, with threads to do the waiting."""

import asyncio
import contextlib
import inspect
import queue
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future
from typing import Any

import openai

from ..conversation import Conversation, Result
from ..options import Approve, OnText, Options
from ..provider.reply import may_be_whole
from ..steps import Ask, Attempt, Execute, Send, Show, Sleep
from ..tools.tool import Tool
from .threads import Threads, tool_event_loop

NAP = 0.05  # seconds; on Windows, an interrupt gets through only between waits
USE_ARUN = "`run` can't await `approve` or `on_text`. Make it a plain function, or use `await arun(...)`."


def run(
    client: openai.OpenAI,
    model: str,
    messages: Iterable[Any],
    tools: Iterable[Tool | Callable[..., Any]],
    *,
    stream: bool = False,
    on_text: OnText = None,
    approve: Approve = None,
    decisions: dict[str, bool] | None = None,
    max_rounds: int = 10,
    deadline: float | None = 300,
    token_budget: int | None = None,
    **keywords: Any,
) -> Result:
    """Let the model use `tools` until it answers, or until `max_rounds`, `deadline` or `token_budget` is used up.

    A write runs only if `approve(name, arguments)` returns True. With `approve="later"` the run stops instead, and
    `result.pending` lists the writes; to resume, pass `result.messages` and `decisions={call.id: True or False}`.
    `on_text(piece)` gets the model's text as it arrives. Other keywords mean what they do in `create()`.
    """
    if not isinstance(client, openai.OpenAI):
        raise TypeError("`run` needs an openai.OpenAI. With an openai.AsyncOpenAI, use `await arun(...)`.")
    if inspect.iscoroutinefunction(approve) or inspect.iscoroutinefunction(on_text):
        raise TypeError(USE_ARUN)
    options = Options(stream, on_text, approve, decisions, max_rounds, deadline, token_budget)
    conversation = Conversation(client, model, messages, tools, options, keywords)
    with conversation.keeping_the_record(), contextlib.closing(Threads()) as threads:
        for step in conversation.steps():
            match step:
                case Send():
                    _send(step, on_text, conversation.deadline, threads)
                case Sleep():
                    time.sleep(step.seconds)
                case Show() if on_text:
                    _not_async(on_text(step.text))
                case Ask() if callable(approve):
                    _ask(step, approve)
                case Execute():
                    _execute(step.attempts, threads)
    return conversation.result()


def _send(step: Send, on_text: OnText, deadline: float, threads: Threads) -> None:
    """A thread reads the response, so that we can leave at the deadline. `on_text` is called here, in the caller's."""
    pieces: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    abandoned = threading.Event()
    threads.start(_receive, step, pieces, abandoned)
    try:
        while (left := deadline - time.monotonic()) > 0:
            try:
                piece = pieces.get(timeout=min(left, NAP))
            except queue.Empty:
                continue
            if piece is None:
                return
            if on_text:
                _not_async(on_text(piece))
        step.timed_out = True
    finally:
        abandoned.set()


def _receive(step: Send, pieces: queue.SimpleQueue[str | None], abandoned: threading.Event) -> None:
    try:
        response = step.request.send(step.messages)
        if not isinstance(response, openai.Stream):
            step.incoming.add_whole(response)
            return
        with response:
            if may_be_whole(response) and step.incoming.add_if_whole(response.response.read()):
                return
            step.incoming.streamed = True
            for chunk in response:
                if abandoned.is_set():
                    break
                if piece := step.incoming.add_chunk(chunk):
                    pieces.put(piece)
    except Exception as error:
        step.error = error
    finally:
        pieces.put(None)


def _ask(step: Ask, approve: Callable[..., Any]) -> None:
    try:
        answer = approve(step.name, step.arguments)
    except Exception as error:
        step.error = error
    else:
        _not_async(answer)
        step.note(answer)


def _not_async(returned: Any) -> None:
    """A lambda can hide an async function until it is called."""
    if inspect.iscoroutine(returned):
        returned.close()
        raise TypeError(USE_ARUN)


def _execute(attempts: list[Attempt], threads: Threads) -> None:
    on_event_loop: list[Future[Any]] = []

    def work(attempt: Attempt) -> None:
        if (unfinished := attempt.call()) is not None:
            limited = asyncio.wait_for(attempt.finish(unfinished), attempt.seconds_left())
            on_event_loop.append(future := asyncio.run_coroutine_threadsafe(limited, tool_event_loop()))
            _wait(future, attempt)

    try:
        started = []
        for attempt in attempts:
            attempt.start()
            if attempt.job.tool.in_callers_thread:
                work(attempt)
            else:
                started.append((threads.start(work, attempt), attempt))
        for thread, attempt in started:
            _wait(thread, attempt)
            if thread.done():
                thread.result()  # passes on a KeyboardInterrupt that the tool raised
    finally:  # A thread can't be stopped, but after an interrupt an async tool can.
        for future in on_event_loop:
            future.cancel()


def _wait(future: Future[Any], attempt: Attempt) -> None:
    while not future.done() and (left := attempt.seconds_left()) > 0:
        with contextlib.suppress(TimeoutError, CancelledError):
            future.exception(timeout=min(left, NAP))

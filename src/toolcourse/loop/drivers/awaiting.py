"""`arun`: carry out the loop's steps on the caller's event loop."""

import asyncio
import contextlib
import inspect
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from typing import Any

import openai

from ..conversation import Conversation, Result
from ..options import Approve, OnText, Options
from ..provider.reply import may_be_whole
from ..steps import Ask, Attempt, Execute, Send, Show, Sleep
from ..tools.tool import Tool
from .threads import Threads


async def arun(
    client: openai.AsyncOpenAI,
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
    """The same as `run`, for an async client. Tools, `approve` and `on_text` may be plain or async."""
    if not isinstance(client, openai.AsyncOpenAI):
        raise TypeError("`arun` needs an openai.AsyncOpenAI. With an openai.OpenAI, use `run(...)`.")
    options = Options(stream, on_text, approve, decisions, max_rounds, deadline, token_budget)
    conversation = Conversation(client, model, messages, tools, options, keywords)
    with conversation.keeping_the_record(), contextlib.closing(Threads()) as threads:
        for step in conversation.steps():
            match step:
                case Send():
                    async with _until(conversation.deadline) as limit:
                        await _send(step, on_text)
                    step.timed_out = limit.expired()
                case Sleep():
                    await asyncio.sleep(step.seconds)
                case Show() if on_text:
                    async with _until(conversation.deadline):
                        await _awaited(on_text(step.text))
                case Ask() if callable(approve):
                    async with _until(conversation.deadline):
                        await _ask(step, approve)
                case Execute():
                    await _execute(step.attempts, threads)
    return conversation.result()


@contextlib.asynccontextmanager
async def _until(deadline: float) -> AsyncGenerator[asyncio.Timeout]:
    """Leave the block quietly at the deadline."""
    try:
        async with asyncio.timeout(deadline - time.monotonic()) as limit:
            yield limit
    except TimeoutError:
        if not limit.expired():  # the caller's own function raised it
            raise


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


async def _send(step: Send, on_text: OnText) -> None:
    async with contextlib.aclosing(_receive(step)) as pieces:
        async for piece in pieces:
            if on_text:
                await _awaited(on_text(piece))


async def _receive(step: Send) -> AsyncGenerator[str]:
    try:
        response = await step.request.send(step.messages)
        if not isinstance(response, openai.AsyncStream):
            step.incoming.add_whole(response)
            return
        async with response:
            if may_be_whole(response) and step.incoming.add_if_whole(await response.response.aread()):
                return
            step.incoming.streamed = True
            async for chunk in response:
                if piece := step.incoming.add_chunk(chunk):
                    yield piece
    except Exception as error:
        step.error = error


async def _ask(step: Ask, approve: Callable[..., Any]) -> None:
    try:
        step.note(await _awaited(approve(step.name, step.arguments)))
    except Exception as error:
        step.error = error


async def _execute(attempts: list[Attempt], threads: Threads) -> None:
    await asyncio.sleep(0)  # A cancellation that is on its way lands here, before anything starts.
    tasks = [asyncio.create_task(_work(attempt, threads)) for attempt in attempts]
    try:
        # `wait` leaves at its timeout even if a tool ignores being cancelled, which `wait_for` would not.
        for attempt, task in sorted(zip(attempts, tasks, strict=True), key=lambda pair: pair[0].until):
            while not task.done() and attempt.seconds_left() > 0:
                await asyncio.wait([task], timeout=attempt.seconds_left())
            task.cancel()
    finally:
        for task in tasks:
            task.cancel()


async def _work(attempt: Attempt, threads: Threads) -> None:
    if attempt.seconds_left() <= 0:  # other tasks kept the event loop busy until the deadline
        return
    attempt.start()
    if attempt.job.tool.is_async or attempt.job.tool.in_callers_thread:
        unfinished = attempt.call()
    else:  # a plain function would hold up the whole event loop
        unfinished = await asyncio.wrap_future(threads.start(attempt.call))
    if unfinished is not None:
        await attempt.finish(unfinished)

"""What the loop needs done. It hands a step to the driver, which does the waiting and notes on it what happened.

Times are on the clock `time.monotonic()`.
"""

import inspect
import json
import time
from asyncio import CancelledError
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import openai

from .gate import Job
from .outcomes import Ending
from .provider.reply import Incoming
from .provider.request import Request
from .tools.values import collected, result_text


@dataclass
class Send:
    """Send one request, and collect the response until the deadline."""

    request: Request
    messages: list[dict[str, Any]]
    incoming: Incoming = field(default_factory=Incoming)
    error: Exception | None = None
    timed_out: bool = False

    @property
    def dropped(self) -> bool:
        """Whether a stream broke off. What came of it is still read, and with no finish_reason it counts as cut."""
        return self.incoming.streamed and isinstance(self.error, openai.APIConnectionError | json.JSONDecodeError)


@dataclass(frozen=True)
class Sleep:
    seconds: float


@dataclass(frozen=True)
class Show:
    """Pass the text of an unstreamed reply to `on_text`."""

    text: str


@dataclass
class Ask:
    """Call `approve`."""

    name: str
    arguments: dict[str, Any]
    approved: bool = False
    error: Exception | None = None

    def note(self, answer: Any) -> None:
        """Only True itself approves. The text "no" would count as true in an `if`."""
        self.approved = answer is True
        if not isinstance(answer, bool):
            self.error = TypeError(f"`approve` returned {answer!r:.50}, which counts as no. Return True or False.")


class Attempt:
    """One job's function being run."""

    def __init__(self, job: Job, deadline: float) -> None:
        self.job, self.deadline = job, deadline
        self.started: float | None = None
        self.ended: float | None = None
        self.text: str | None = None
        self.error: BaseException | None = None

    @property
    def until(self) -> float:
        """When to stop waiting. The tool's timeout counts from its start."""
        if self.job.tool.timeout is None:
            return self.deadline
        return min((self.started or time.monotonic()) + self.job.tool.timeout, self.deadline)

    def seconds_left(self) -> float:
        return self.until - time.monotonic()

    def start(self) -> None:
        self.started = time.monotonic()

    def call(self) -> Any:
        """Run the function. If it is async, return what is left to await, for `finish`; otherwise None."""
        try:
            value = self.job.tool.function(**self.job.keywords)
            if inspect.isawaitable(value) or isinstance(value, AsyncIterator):
                return value
            self.text = result_text(value)  # in this thread, which a database cursor may belong to
        except (Exception, SystemExit, CancelledError) as error:  # even a sys.exit() is only that tool's failure
            self.error = error
        self.ended = time.monotonic()
        return None

    async def finish(self, unfinished: Any) -> None:
        try:
            value = unfinished
            while inspect.isawaitable(value):
                value = await value
            if isinstance(value, AsyncIterator):
                value = await collected(value)
            self.text = result_text(value)
        except (Exception, SystemExit) as error:
            self.error = error
        finally:  # when cancelled, too
            self.ended = time.monotonic()

    def may_be_running(self) -> bool:
        """That includes an async tool that was cancelled: the server that it was waiting for works on."""
        return self.started is not None and self.text is None and self.error is None

    def ending(self) -> Ending:
        """How things stand now."""
        assert self.started is not None
        seconds = (self.ended or time.monotonic()) - self.started
        if self.text is not None or self.error is not None:
            in_time = self.ended is not None and self.ended <= self.until
            if in_time or self.job.tool.writes:  # A late read is dropped, but what is known of a write must be told.
                return Ending(seconds, self.text, self.error)
        why = f"Stopped waiting for {self.job.tool.name} after {seconds:.1f} s."
        if self.job.tool.is_async:
            why += " If it uses a session or a client that was opened in your own event loop, call it through arun."
        return Ending(seconds, error=TimeoutError(why), given_up=True)


@dataclass(frozen=True)
class Execute:
    """Start these together, and wait for each until its `until`."""

    attempts: list[Attempt]


Step = Send | Sleep | Show | Ask | Execute

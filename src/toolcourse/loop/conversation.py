"""The loop itself: ask, answer the calls, ask again, and always say why it stopped.

Wherever it would have to wait, it yields a step. When the `yield` returns, the driver has carried that step out.
"""

import logging
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from .answering import Answerer
from .calls import Call, for_history, mend
from .errors import ProviderError
from .history import copy_of, read_past
from .options import Options
from .outcomes import AuditRecord
from .provider.reply import Reply, text_of
from .provider.request import make_request, retry_wait
from .provider.usage import Usage, estimate_tokens, summed
from .steps import Send, Show, Sleep, Step
from .tools.tool import by_name

log = logging.getLogger(__name__)


@dataclass
class Result:
    stop: str  # "answered", or why not
    answer: str | None
    messages: list[dict[str, Any]] = field(repr=False)
    audit: list[AuditRecord] = field(repr=False)
    error: BaseException | None = field(default=None, repr=False)  # for the developer, if the last request failed
    usage: Usage | None = field(default=None, repr=False)
    pending: list[Call] = field(default_factory=list, repr=False)  # the writes that wait for a decision


class Conversation:
    """One call of `run` or `arun`."""

    def __init__(
        self, client: Any, model: str, messages: Any, tools: Any, options: Options, keywords: dict[str, Any]
    ) -> None:
        self.options, self.deadline = options, time.monotonic() + options.seconds
        self.messages, self.tools = copy_of(messages), by_name(tools)
        self.request = make_request(client, model, list(self.tools.values()), options.stream, keywords)
        self.past = read_past(self.messages)
        options.check_against(self.past, self.tools)
        self.used_ids = self.past.ids
        self.answerer = Answerer(self.tools, self.past, options.approve, self.deadline)
        self.usages: list[Usage] = []
        self.tokens_used = 0
        self.error: Exception | None = None
        self.stop = "interrupted"  # until the steps come to their end

    def steps(self) -> Iterator[Step]:
        self.stop = yield from self._rounds()

    def _rounds(self) -> Generator[Step, None, str]:
        """Returns why it stopped."""
        if self.past.waiting:  # a paused run is being resumed
            yield from self._answer(self.past.waiting, self.options.decisions or {})
        elif self.options.decisions and self.messages[-1].get("role") == "assistant":
            return "answered"  # A second click: the decision was carried out, and the last message is the answer.

        for _ in range(self.options.max_rounds):
            if stop := self._reason_to_stop():
                return stop
            reply = yield from self._ask_model()
            if reply is None:
                return "deadline" if self._out_of_time() else "provider_error"
            if reply.calls:
                calls = mend(reply.calls, self.used_ids)
                self.used_ids |= {call.id for call in calls}
                self.messages.append(reply.message | {"tool_calls": [for_history(call) for call in calls]})
                yield from self._answer(calls, decisions={}, cut_off=reply.fault is not None)
            if reply.fault:
                return reply.fault
            if not reply.calls:
                self.messages.append(reply.message)
                return "answered"
        return self._reason_to_stop() or "max_rounds"

    def _reason_to_stop(self) -> str | None:
        if self.answerer.pending:
            return "needs_approval"
        if self._out_of_time():
            return "deadline"
        if self.options.token_budget is not None and self.tokens_used >= self.options.token_budget:
            return "token_budget"
        return None

    def _out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def _ask_model(self) -> Generator[Step, None, Reply | None]:
        """One request, sent again after a passing fault as often as the client's `max_retries` allows."""
        retries = 0
        while not self._out_of_time():
            send = Send(self.request, list(self.messages))
            yield send
            if send.timed_out:
                return None
            reply = self._read(send)
            if reply:
                if reply.text and reply.fault in (None, "cut_off") and not send.incoming.streamed:
                    yield Show(reply.text)
                return reply
            wait = retry_wait(self.error, retries)
            if wait is None or retries >= self.request.client.max_retries:
                return None
            yield Sleep(max(0, min(wait, self.deadline - time.monotonic())))
            retries += 1
        return None

    def _read(self, send: Send) -> Reply | None:
        """Count what the exchange cost, and read its reply. A failure is kept, not raised, so the audit survives."""
        reply, self.error = None, send.error
        if not send.error or send.dropped:
            try:
                reply = send.incoming.reply(self.tools)
            except ProviderError as error:
                self.error = error
        if self.error:
            log.error("The request failed", exc_info=self.error)
        if usage := send.incoming.usage:
            self.usages.append(usage)
            self.tokens_used += usage.total_tokens
        elif reply and self.options.token_budget is not None:
            self.tokens_used += estimate_tokens(self.request.fields, send.messages, reply.message, reply.calls)
        return reply

    def _answer(self, calls: list[Call], decisions: dict[str, bool], cut_off: bool = False) -> Iterator[Step]:
        yield from self.answerer.answer(calls, decisions, cut_off)
        self.messages += self.answerer.collect()
        self.request = self.request.unforced()

    def result(self) -> Result:
        answer = text_of(self.messages[-1].get("content")) if self.stop == "answered" else None
        audit, pending = self.answerer.audit, [job.for_approval() for job in self.answerer.pending]
        return Result(self.stop, answer, self.messages, audit, self.error, summed(self.usages), pending)

    @contextmanager
    def keeping_the_record(self) -> Iterator[None]:
        """An interrupt or a cancellation still stops the program, but it carries the record of what had run."""
        try:
            yield
        except BaseException as interruption:
            self.answerer.give_up()
            self.messages += self.answerer.collect()
            interruption.result = self.result()  # type: ignore[attr-defined]
            if any(record.ran for record in self.answerer.audit):
                interruption.add_note("Tools had run. This exception's `.result` has the audit and the history.")
            raise

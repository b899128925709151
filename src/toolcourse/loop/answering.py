"""Answer the calls of one reply, in the order asked: reads together, and each write alone."""

import copy
import logging
import time
from collections.abc import Iterator
from typing import Any

from .calls import Call
from .errors import ToolError
from .gate import NOT_APPROVED, OUT_OF_TIME, Job, admit, admit_write
from .history import Past
from .outcomes import AuditRecord, changed_nothing, refusal, settle
from .steps import Ask, Attempt, Execute, Step
from .tools.tool import Tool
from .writes import Write, writes_in

log = logging.getLogger(__name__)
MAX_AT_ONCE = 32
INTERRUPTED = ToolError("Not run: the program was interrupted.", "interrupted")


class Answerer:
    def __init__(self, tools: dict[str, Tool], past: Past, approve: Any, deadline: float) -> None:
        self.tools, self.turn, self.approve, self.deadline = tools, past.turn, approve, deadline
        self.audit: list[AuditRecord] = []
        self.pending: list[Job] = []
        self.writes = writes_in(past.answered, tools)
        self.last_write: Attempt | None = None
        # The reply being answered:
        self.calls: list[Call] = []
        self.attempts: dict[str, Attempt] = {}
        self.records: dict[str, AuditRecord] = {}

    def answer(self, calls: list[Call], decisions: dict[str, bool], refused: ToolError | None) -> Iterator[Step]:
        self.calls = calls
        jobs = []
        # Refusals come first. The history holds mended calls, so a bad one left waiting would look good on resuming.
        for call in calls:
            admitted = refusal(call, refused) if refused else admit(call, self.tools, self.turn)
            if isinstance(admitted, Job):
                jobs.append(admitted)
            else:
                self._keep(admitted)

        for batch in in_batches(jobs):
            if batch[0].tool.writes:
                yield from self._write(batch[0], decisions.get(batch[0].call.id))
            elif self.pending:
                continue  # These reads were asked for after a write, so they wait with it.
            elif self._out_of_time():
                for job in batch:
                    self._keep(refusal(job.call, OUT_OF_TIME))
            else:
                yield from self._execute(batch)

    def _write(self, job: Job, approved: bool | None) -> Iterator[Step]:
        verdict = self._admit_write(job, approved)
        if verdict == "ask" and self.approve == "later":
            if all(job.identity != other.identity for other in self.pending):  # nobody is asked the same thing twice
                self.pending.append(job)
            return
        if verdict == "ask":
            ask = Ask(job.call.name, copy.deepcopy(job.call.arguments))
            if self.approve is not None:  # with nobody to ask, the answer stays no
                yield ask
            if fault := _fault_in(ask):
                self._keep(refusal(job.call, NOT_APPROVED, cause=fault))
                return
            verdict = self._admit_write(job, ask.answer)  # again, since asking took time
        if isinstance(verdict, AuditRecord):
            self._keep(verdict)
            return

        assert verdict == "run" and job.identity
        yield from self._execute([job])
        self.last_write = self.attempts[job.call.id]
        if not changed_nothing(result := self.records[job.call.id].result):
            self.writes.append(Write(job.identity, result))

    def _admit_write(self, job: Job, approved: bool | None) -> str | AuditRecord:
        busy = self.last_write is not None and self.last_write.is_running()
        return admit_write(job, self.writes, approved=approved, busy=busy, out_of_time=self._out_of_time())

    def _execute(self, jobs: list[Job]) -> Iterator[Step]:
        attempts = {job.call.id: Attempt(job, self.deadline) for job in jobs}
        self.attempts |= attempts
        yield Execute(list(attempts.values()))
        for job in jobs:
            self._settle(job.call, if_not_started=OUT_OF_TIME)

    def _settle(self, call: Call, if_not_started: ToolError) -> None:
        attempt = self.attempts.get(call.id)
        if attempt and attempt.started is not None:
            self._keep(settle(call, attempt.job.tool, attempt.ending()))
        else:
            self._keep(refusal(call, if_not_started))

    def _keep(self, record: AuditRecord) -> None:
        self.records[record.id] = record
        if record.error and type(record.error) is not ToolError:
            log.error("Call %r to %r failed", record.id, record.name, exc_info=record.error)

    def _out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def give_up(self) -> None:
        """After an interrupt, settle each open call by how far it had got."""
        self.pending = []
        for call in self.calls:
            if call.id not in self.records:
                self._settle(call, if_not_started=INTERRUPTED)

    def collect(self) -> list[dict[str, Any]]:
        """Move the reply's records to the audit, and return a tool message for each."""
        records = [self.records[call.id] for call in self.calls if call.id in self.records]
        self.audit += records
        self.calls, self.attempts, self.records = [], {}, {}
        return [{"role": "tool", "tool_call_id": record.id, "content": record.result} for record in records]


def in_batches(jobs: list[Job]) -> list[list[Job]]:
    """Reads that follow each other run together. A write runs alone, and so does a tool in the caller's thread."""

    def can_overlap(job: Job) -> bool:
        return not job.tool.writes and not job.tool.in_callers_thread

    batches: list[list[Job]] = []
    for job in jobs:
        if batches and can_overlap(job) and can_overlap(batches[-1][0]) and len(batches[-1]) < MAX_AT_ONCE:
            batches[-1].append(job)
        else:
            batches.append([job])
    return batches


def _fault_in(ask: Ask) -> Exception | None:
    """Only True itself approves. The text "no" would count as true in an `if`."""
    if ask.error is None and not isinstance(ask.answer, bool):
        return TypeError(f"`approve` returned {ask.answer!r:.50}, which counts as no. Return True or False.")
    return ask.error

"""Answer the calls of one reply, in the order asked: reads together, and each write alone."""

import logging
import time
from collections.abc import Iterator
from typing import Any

from .calls import Call
from .errors import ToolError
from .gate import OUT_OF_TIME, Job, Next, admit, admit_write
from .history import Past
from .outcomes import AuditRecord, changed_nothing, refusal, settle
from .steps import Ask, Attempt, Execute, Step
from .tools.tool import Tool
from .writes import Write, writes_in

log = logging.getLogger(__name__)
MAX_AT_ONCE = 32
CUT_OFF = ToolError("Not run: the reply was cut off.", "cut_off")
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
        self.jobs: list[Job] = []
        self.attempts: dict[str, Attempt] = {}
        self.records: dict[str, AuditRecord] = {}

    def answer(self, calls: list[Call], decisions: dict[str, bool], cut_off: bool) -> Iterator[Step]:
        self.calls = calls
        # Refusals come first. The history holds mended calls, so a bad one left waiting would look good on resuming.
        for call in calls:
            admitted = refusal(call, CUT_OFF) if cut_off else admit(call, self.tools, self.turn)
            if isinstance(admitted, Job):
                self.jobs.append(admitted)
            else:
                self._keep(admitted)

        for batch in in_batches(self.jobs):
            if batch[0].tool.writes:
                yield from self._write(batch[0], self._decision_on(batch[0], decisions))
            elif self.pending:
                continue  # These reads were asked for after a write, so they wait with it.
            elif self._out_of_time():
                for job in batch:
                    self._keep(refusal(job.call, OUT_OF_TIME))
            else:
                yield from self._execute(batch)

    def _decision_on(self, job: Job, decisions: dict[str, bool]) -> bool | None:
        """A yes covers one call. A no also covers its twins."""
        twin_denied = any(decisions.get(other.call.id) is False for other in self.jobs if job.is_twin_of(other))
        return decisions.get(job.call.id, False if twin_denied else None)

    def _write(self, job: Job, decision: bool | None) -> Iterator[Step]:
        """Do what `admit_write` says. If that is to ask, then ask, and go back to it with the answer."""
        ask = Ask(job.call.name, job.for_approval().arguments)
        verdict = self._admit_write(job, decision)
        if verdict is Next.ASK and self.approve != "later":
            if self.approve is not None and not self._out_of_time():  # with nobody to ask, the answer stays no
                yield ask
            verdict = self._admit_write(job, ask.approved)

        if verdict is Next.ASK:
            self._leave_pending(job)
        elif verdict is Next.RUN:
            yield from self._execute([job])
        elif verdict.outcome == "repeat" and self.pending:
            pass  # Left unanswered until the run resumes: what to tell the model depends on the pending writes.
        else:
            verdict.error = ask.error  # set if it was denied through a fault in `approve`
            self._keep(verdict)

    def _admit_write(self, job: Job, approved: bool | None) -> Next | AuditRecord:
        busy = self.last_write is not None and self.last_write.may_be_running()
        return admit_write(job, self.writes, approved=approved, out_of_time=self._out_of_time(), busy=busy)

    def _leave_pending(self, job: Job) -> None:
        if not any(job.is_twin_of(other) for other in self.pending):
            self.pending.append(job)

    def _execute(self, jobs: list[Job]) -> Iterator[Step]:
        attempts = [Attempt(job, self.deadline) for job in jobs]
        self.attempts |= {attempt.job.call.id: attempt for attempt in attempts}
        yield Execute(attempts)
        for attempt in attempts:
            if attempt.started is None:
                self._keep(refusal(attempt.job.call, OUT_OF_TIME))
            else:
                self._finish(attempt)

    def _finish(self, attempt: Attempt) -> None:
        job = attempt.job
        record = settle(job.call, job.tool, attempt.ending())
        self._keep(record)
        if job.identity:  # a write
            self.last_write = attempt
            if not changed_nothing(record.result):
                self.writes.append(Write(job.identity, job.call.arguments, record.result))

    def _keep(self, record: AuditRecord) -> None:
        self.records[record.id] = record
        if record.error and type(record.error) is not ToolError:
            log.error("Call %r to %r failed", record.id, record.name, exc_info=record.error)

    def _out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def give_up(self) -> None:
        """After an interrupt, settle each open call by how far it had got."""
        untouched = []
        for job in [job for job in self.jobs if job.call.id not in self.records]:
            attempt = self.attempts.get(job.call.id)
            if attempt is None or attempt.started is None:
                untouched.append(job)
            else:
                self._finish(attempt)
        self.pending = []
        if self.approve == "later":  # Such a run can be resumed, so its writes aren't lost.
            for job in untouched:
                if job.tool.writes and self._admit_write(job, approved=None) is Next.ASK:
                    self._leave_pending(job)
        left_open = [job.call for job in untouched] if self.pending else []
        for call in self.calls:
            if call.id not in self.records and call not in left_open:
                self._keep(refusal(call, INTERRUPTED))

    def collect(self) -> list[dict[str, Any]]:
        """Move the reply's records to the audit, and return a tool message for each."""
        records = [self.records[call.id] for call in self.calls if call.id in self.records]
        self.audit += records
        self.calls, self.jobs, self.attempts, self.records = [], [], {}, {}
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

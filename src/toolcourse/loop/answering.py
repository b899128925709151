"""Answer the calls of one reply, in the order asked: reads together, and each write alone."""

import copy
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
        """A yes covers one call. A no also covers the same write asked for twice in this reply."""
        denied = [other.identity for other in self.jobs if decisions.get(other.call.id) is False]
        return decisions.get(job.call.id, False if job.identity in denied else None)

    def _write(self, job: Job, decision: bool | None) -> Iterator[Step]:
        """Do what `admit_write` says."""
        ask = Ask(job.call.name, copy.deepcopy(job.call.arguments))
        verdict = self._admit_write(job, decision)
        if verdict is Next.ASK and self.approve != "later":
            if self.approve is not None and not self._out_of_time():  # with nobody to ask, the answer stays no
                yield ask
            verdict = self._admit_write(job, ask.approved)

        if verdict is Next.ASK:
            self._leave_pending(job)
        elif verdict is Next.RUN:
            yield from self._execute([job])
            self._remember(job)
        elif verdict.outcome == "repeat" and self.pending:
            pass  # What to tell the model depends on the writes before this one, so it waits with them.
        else:
            verdict.error = ask.error  # set if it was denied through a fault in `approve`
            self._keep(verdict)

    def _admit_write(self, job: Job, approved: bool | None) -> Next | AuditRecord:
        busy = self.last_write is not None and self.last_write.is_running()
        return admit_write(job, self.writes, approved=approved, out_of_time=self._out_of_time(), busy=busy)

    def _leave_pending(self, job: Job) -> None:
        if all(job.identity != other.identity for other in self.pending):  # a person is shown each write once
            self.pending.append(job)

    def _remember(self, job: Job) -> None:
        assert job.identity
        self.last_write, result = self.attempts[job.call.id], self.records[job.call.id].result
        if not changed_nothing(result):
            self.writes.append(Write(job.identity, result))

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
        started = {call_id for call_id, attempt in self.attempts.items() if attempt.started is not None}
        untouched = [job for job in self.jobs if job.call.id not in self.records and job.call.id not in started]
        self.pending = []
        for job in untouched:
            if job.tool.writes and self.approve == "later":  # such a run can be resumed, so its writes aren't lost
                self._leave_pending(job)
        left_open = [job.call for job in untouched] if self.pending else []
        for call in self.calls:
            if call.id not in self.records and call not in left_open:
                self._settle(call, if_not_started=INTERRUPTED)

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

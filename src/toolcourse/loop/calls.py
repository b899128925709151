"""Answer the model's calls: check each, ask where needed, run it, and keep the record."""

import asyncio
import copy
import inspect
import json
import logging
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .background import Background
from .tool import Tool, ToolError
from .values import categorise, parse_arguments, result_text
from .writes import WriteLedger

log = logging.getLogger(__name__)
Approver = Callable[[str, dict[str, Any]], bool]
MAX_AT_ONCE = 32


@dataclass
class AuditRecord:
    """One call, and what became of it."""

    id: str
    name: str
    arguments: Any  # parsed where possible, otherwise as they came
    outcome: str = ""  # "ok", "repeat", or the error's category
    ran: bool = False
    result: str = ""  # what the model was told
    seconds: float = 0.0

    def fail(self, error: ToolError, limit: int = 5000) -> None:
        self.outcome = error.category
        self.result = json.dumps(
            {"error": result_text(str(error), limit), "category": error.category}, ensure_ascii=False
        )


class Dispatcher:
    """The gate between the model and the tools, for one run."""

    def __init__(self, tools: dict[str, Tool], approve: Approver | None, end: float, ledger: WriteLedger) -> None:
        self.tools, self.approve, self.end, self.ledger = tools, approve, end, ledger
        self.audit: list[AuditRecord] = []
        self._last_write: Background | None = None

    def answer(self, calls: list[dict[str, Any]], refusal: ToolError | None) -> list[dict[str, Any]]:
        """One tool message for each call, in order. The calls are mended in place, to be fit for the history."""
        records = self.enter(calls, refusal)
        reading: list[tuple[AuditRecord, Tool, Background]] = []
        for record in (record for record in records if not record.outcome):
            try:
                tool = self._allowed(record.name)
                keywords = tool.check(record.arguments)
                if tool.writes or len(reading) == MAX_AT_ONCE:  # a write never overlaps a read
                    while reading:
                        self.finish(*reading.pop(0))
                if tool.writes:
                    self.write(record, tool, keywords)
                else:
                    reading.append((record, tool, self._start(record, tool, keywords)))
            except Exception as error:  # our own refusal, or a fault in `key`
                self._report(record, error)
        for started in reading:
            self.finish(*started)
        return [{"role": "tool", "tool_call_id": record.id, "content": record.result} for record in records]

    def enter(self, calls: list[dict[str, Any]], refusal: ToolError | None) -> list[AuditRecord]:
        """Give each call a unique id, storable arguments and an audit record."""
        records: dict[str, AuditRecord] = {}
        for call in calls:
            function = call["function"] if isinstance(call.get("function"), dict) else {}
            while not call.get("id") or not isinstance(call["id"], str) or call["id"] in records:
                call["id"] = "c" + secrets.token_hex(4)  # nine letters and digits suit every provider
            record = records[call["id"]] = AuditRecord(call["id"], str(function.get("name")), function.get("arguments"))
            stored = "{}"  # some servers refuse a history whose arguments don't parse
            try:
                record.arguments = parse_arguments(record.arguments)
                stored = json.dumps(record.arguments, ensure_ascii=False)
            except ToolError as error:
                record.fail(error)
            if refusal:
                record.fail(refusal)
            call.pop("index", None)
            name = re.sub(r"[^a-zA-Z0-9_-]", "_", record.name[:64]) or "_"
            call.update(type="function", function={"name": name, "arguments": stored})
        self.audit += records.values()
        return list(records.values())

    def _allowed(self, name: str) -> Tool:
        if name not in self.tools:
            raise ToolError(f"There is no such tool. The tools are: {', '.join(self.tools) or 'none'}.", "unknown_tool")
        return self.tools[name]

    def write(self, record: AuditRecord, tool: Tool, keywords: dict[str, Any]) -> None:
        key = self.ledger.key(tool, record.arguments)
        if key in self.ledger.results:
            note = "This is a repeat of an earlier call, so it was not run again."
            record.outcome = "repeat"
            record.result = json.dumps({"repeat": note, "first_result": self.ledger.results[key]}, ensure_ascii=False)
            return
        if self._last_write and self._last_write.ended is None:
            raise ToolError("Not run: an earlier write has not ended.", "busy")
        self._check_time()
        if not self._approved(record):
            raise ToolError("Not run: this action needs approval, and it was not given.", "permission_denied")
        self._last_write = job = self._start(record, tool, keywords)
        self.finish(record, tool, job)
        if record.outcome in ("ok", "outcome_unknown"):
            self.ledger.results[key] = record.result

    def _approved(self, record: AuditRecord) -> bool:
        try:  # Only True approves: the text "no" and a coroutine are both truthy.
            return self.approve is not None and self.approve(record.name, copy.deepcopy(record.arguments)) is True
        except Exception:
            log.exception("Asking for approval of call %r failed", record.id)
            return False

    def _check_time(self) -> None:
        if time.monotonic() >= self.end:
            raise ToolError("Not run: the time for this conversation is up.", "deadline")

    def _start(self, record: AuditRecord, tool: Tool, keywords: dict[str, Any]) -> Background:
        def work() -> str:
            value = tool.function(**copy.deepcopy(keywords))  # a copy keeps the audit true
            if inspect.iscoroutine(value):
                value = asyncio.run(value)  # safe inside Jupyter too: this thread has no event loop
            return result_text(value, tool.max_result)

        self._check_time()
        record.ran = True
        return Background(work)

    def finish(self, record: AuditRecord, tool: Tool, job: Background) -> None:
        in_time = job.wait(until=min(job.started + tool.timeout, self.end))
        record.seconds = (job.ended or time.monotonic()) - job.started
        if not in_time:
            record.fail(ToolError("The tool timed out.", "timeout"))
        elif job.error:
            self._report(record, job.error, tool.max_result)
        else:
            record.outcome, record.result = "ok", job.value
        if tool.writes and (not in_time or not isinstance(job.error, ToolError | PermissionError | None)):
            cause = "failed part-way" if in_time else "timed out"
            told = f"The tool {cause}, so its outcome is unknown: it may have taken effect. Do not repeat it."
            record.fail(ToolError(told, "outcome_unknown"))

    def _report(self, record: AuditRecord, error: BaseException, limit: int = 5000) -> None:
        if not isinstance(error, ToolError):
            log.error("Call %r to %r failed", record.id, record.name, exc_info=error)
        record.fail(categorise(error), limit)

"""May this call run? Every call must pass `admit`, and a write must then pass `admit_write`."""

import copy
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from .calls import Call
from .errors import ToolError
from .outcomes import AuditRecord, refusal, repeat
from .tools.tool import Tool
from .writes import Identity, Write, identify

OUT_OF_TIME = ToolError("Not run: the time for this conversation is up.", "deadline")
BUSY = ToolError("Not run: an earlier write may not have ended.", "busy")
NOT_APPROVED = ToolError(
    "Not run: it was declined, so nothing was done. Call it again only if the user asks again.", "permission_denied"
)


@dataclass(frozen=True)
class Job:
    """A call to a known tool, with valid arguments."""

    call: Call
    tool: Tool
    keywords: dict[str, Any]  # to call the function with
    identity: Identity | None  # what makes two writes the same; None for a read

    def for_approval(self) -> Call:
        """In strict mode null stands for a default, and whoever approves must see the value that will be used."""
        if self.tool.strict:
            return replace(self.call, arguments=self.tool.with_defaults(self.call.arguments))
        return copy.deepcopy(self.call)

    def is_twin_of(self, other: Job) -> bool:
        """The same write with the same arguments, which a person need see only once."""
        return self.identity == other.identity and self.call.arguments == other.call.arguments


def admit(call: Call, tools: dict[str, Tool], turn: int) -> Job | AuditRecord:
    """The job that a call asks for, or the record of why there is none."""
    if call.name not in tools:
        why = f"There is no such tool. The tools are: {', '.join(tools) or 'none'}."
        return refusal(call, ToolError(why, "unknown_tool"))
    if call.fault:
        return refusal(call, ToolError(call.fault, "invalid_arguments"))
    tool = tools[call.name]
    try:
        keywords = tool.check(copy.deepcopy(call.arguments))  # a copy, so that the function can't change the audit
        identity = identify(tool, call.arguments, turn) if tool.writes else None
    except Exception as error:  # bad arguments, or a bug in the tool's `key` or in a validator
        return refusal(call, error, cause=error)
    return Job(call, tool, keywords, identity)


class Next(Enum):
    ASK = "ask for approval"
    RUN = "run it"


def admit_write(
    job: Job, earlier: list[Write], *, approved: bool | None, out_of_time: bool, busy: bool
) -> Next | AuditRecord:
    """A write runs if it is new, it is approved, there is time left, and no other write is still running.

    `earlier` holds the writes that took effect, or may have. `approved` is None while nobody has been asked.
    """
    for write in earlier:
        if write.identity == job.identity:  # the same business key, or the same arguments for the same user message
            return repeat(job.call, write.arguments, write.result, is_latest=write is earlier[-1])
    if approved is None:
        return Next.ASK
    if out_of_time:
        return refusal(job.call, OUT_OF_TIME)
    if not approved:
        return refusal(job.call, NOT_APPROVED)
    if busy:
        return refusal(job.call, BUSY)
    return Next.RUN

"""Settle what became of a call: what the model is told, and what the audit records."""

import json
from dataclasses import InitVar, dataclass
from typing import Any

from .calls import Call
from .errors import ToolError, categorise
from .tools.tool import Tool
from .tools.values import NoJsonForm, shortened

MAX_REFUSAL = 5000  # characters


@dataclass
class AuditRecord:
    """One call, and what became of it."""

    id: str
    name: str
    arguments: Any  # parsed where possible, otherwise as they came
    outcome: str  # "ok", "repeat", or the error's category
    ran: bool
    result: str  # what the model was told
    seconds: float = 0.0
    cause: InitVar[BaseException | None] = None

    def __post_init__(self, cause: BaseException | None) -> None:
        # Not a field, so that printing or saving a record leaves it out. An exception can hold a secret.
        self.error = cause


@dataclass(frozen=True)
class Ending:
    """How a function that was started came to an end. One of `text` and `error` is set."""

    seconds: float
    text: str | None = None  # what it returned
    error: BaseException | None = None  # what it raised, or why we stopped waiting
    given_up: bool = False


def settle(call: Call, tool: Tool, ending: Ending) -> AuditRecord:
    """The record of a call that ran."""
    if ending.text is not None:
        outcome, result = _returned(ending.text, tool.max_result)
    elif tool.writes and isinstance(ending.error, NoJsonForm):
        outcome, result = "ok", json.dumps({"done": True, "note": str(ending.error)})
    else:
        failure = _failure(tool, ending)
        outcome, result = failure.category, _error_text(failure, tool.max_result)
    return AuditRecord(call.id, call.name, call.arguments, outcome, True, result, ending.seconds, ending.error)


def _returned(text: str, limit: int) -> tuple[str, str]:
    """Returning {"error": "why"} is the same as raising ToolError("why")."""
    error = _error_in(text)
    if error is None:
        return "ok", shortened(text, limit)
    return error.category, text if len(text) <= limit else _error_text(error, limit)


def _failure(tool: Tool, ending: Ending) -> ToolError:
    assert ending.error is not None
    if isinstance(ending.error, ToolError):
        return ending.error
    if tool.writes:  # Whatever went wrong, it may have come after the money moved.
        cause = "did not finish in time" if ending.given_up else "failed part-way"
        told = f"The tool {cause}, so its outcome is unknown: it may have taken effect. Do not repeat it."
        return ToolError(told, "outcome_unknown")
    if ending.given_up:
        return ToolError("The tool timed out.", "timeout")
    return categorise(ending.error)


def refusal(call: Call, why: BaseException, cause: BaseException | None = None) -> AuditRecord:
    """The record of a call that did not run."""
    error = categorise(why)
    result = _error_text(error, MAX_REFUSAL)
    return AuditRecord(call.id, call.name, call.arguments, error.category, False, result, cause=cause)


def repeat(call: Call, first_arguments: Any, first_result: str, is_latest: bool) -> AuditRecord:
    """The record of a write that was asked for again."""
    told = {"repeat": "This is a repeat of an earlier call, so it was not run again."}
    if call.arguments != first_arguments:  # the same invoice for another amount, say
        told["first_arguments"] = first_arguments
    if is_latest or _error_in(first_result):
        told["first_result"] = first_result
    else:  # On, off, on: the first "it is on" is no longer true.
        told["repeat"] += " Other changes were made since, so its effect may no longer hold. Tell the user."
    return AuditRecord(call.id, call.name, call.arguments, "repeat", False, json.dumps(told, ensure_ascii=False))


def changed_nothing(result: str) -> bool:
    """Whether a write with this result may be tried again. It goes by the text, since a history keeps no more."""
    error = _error_in(result)
    return error is not None and error.category != "outcome_unknown"


def _error_text(error: ToolError, limit: int) -> str:
    message = shortened(str(error) or "The tool failed.", limit)
    return json.dumps({"error": message, "category": error.category}, ensure_ascii=False)


def _error_in(text: str) -> ToolError | None:
    try:
        value = json.loads(text)
    except ValueError, RecursionError:
        return None
    if value == {"error": ""}:  # the text of many exceptions is empty
        return ToolError("")
    if not isinstance(value, dict) or not value.get("error"):
        return None
    if value.keys() == {"error", "category"}:  # as `_error_text` writes it
        return ToolError(str(value["error"]), str(value["category"]))
    return ToolError(str(value["error"]))

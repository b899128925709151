"""One thing wrong with a request, in our words and in a provider's."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Problem:
    index: int | None  # of the message at fault; None for the request itself
    rule: str
    why: str
    repair: str
    subject: str = ""  # the ids or the name that a provider's error quotes

    @property
    def message(self) -> str:
        return f"{self.why} {self.repair}"

    def __str__(self) -> str:
        place = "The request" if self.index is None else f"messages[{self.index}]"
        return f"{place}: {self.why}\n  Repair: {self.repair}"


class Problems(list[Problem]):
    """A list that reads as a report."""

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "No problems found."

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def quoted(value: object) -> str:
    """Someone else's value, short and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 80 else text[:79] + "…"


_UNANSWERED = (
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'."
)
_OPENAI = {
    # The misspelling is OpenAI's.
    "orphan_result": "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with "
    "'tool_calls'.",
    "unanswered_call": _UNANSWERED + " The following tool_call_ids did not have response messages: {subject}",
    "second_result": "Invalid parameter: Duplicate value for 'tool_call_id' of {subject}.",
    "empty_calls": "Invalid 'messages[{index}].tool_calls': empty array. Expected an array with minimum length 1, but "
    "got an empty array instead.",
    "tool_name": "Invalid '{subject}.function.name': string does not match pattern. Expected a string that matches "
    "the pattern '^[a-zA-Z0-9_-]+$'.",
    "strict_required": "Invalid schema for function {subject}",
    "unknown_field": "Unknown parameter: '{subject}'.",
    "tools_with_reasoning": "Function tools with reasoning_effort are not supported for {subject} in "
    "/v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    "dropped_reasoning": "The `reasoning_content` in the thinking mode must be passed back to the API.",
    "forced_while_thinking": "Thinking mode does not support this tool_choice",
    "unparsable_arguments": "invalid tool call arguments",
}
_DEEPSEEK = _OPENAI | {
    "orphan_result": "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'",
    "unanswered_call": _UNANSWERED + " (insufficient tool messages following tool_calls message)",
    "strict_required": "Required properties must match all properties in the object",
}


def provider_wording(problem: Problem, provider: str) -> str:
    """The text of the provider's 400, where it is known, and ours where it is not."""
    template = (_DEEPSEEK if provider == "deepseek" else _OPENAI).get(problem.rule)
    return template.format(index=problem.index, subject=problem.subject) if template else str(problem)

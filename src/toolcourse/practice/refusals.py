"""What a provider refuses on Chat Completions, with its status and in its words."""

from typing import Any

from ..history import first_refusal
from .server import Response, refusal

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
    "tool_name": "Invalid '{field}': string does not match pattern. Expected a string that matches the pattern "
    "'^[a-zA-Z0-9_-]+$'.",
    "strict_required": "Invalid schema for function {subject}",
    "unknown_field": "Unknown parameter: '{subject}'.",
    "tools_with_reasoning": "Function tools with reasoning_effort are not supported for {subject} in "
    "/v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
}
_DEEPSEEK = {
    "orphan_result": "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'",
    "unanswered_call": _UNANSWERED + " (insufficient tool messages following tool_calls message)",
    "strict_required": "Required properties must match all properties in the object",
}
_ONE_PROVIDER_ONLY = {
    "dropped_reasoning": "The `reasoning_content` in the thinking mode must be passed back to the API.",
    "forced_while_thinking": "Thinking mode does not support this tool_choice",
    "unparsable_arguments": "invalid tool call arguments",
    "dropped_signature": "Function call is missing a thought_signature in functionCall parts.",
}
_PARAMS = {
    "orphan_result": "messages.[{index}].role",
    "unanswered_call": "messages",
    "second_result": "messages.[{index}].tool_call_id",
    "empty_calls": "messages[{index}].tool_calls",
}
_CODES = {"empty_calls": "empty_array", "strict_required": "invalid_function_parameters"}


def refuse(body: dict[str, Any], rules: str) -> Response | None:
    if not isinstance(body.get("messages"), list):
        return refusal(400, "Missing required parameter: 'messages'.", "missing_required_parameter", "messages")
    problem = first_refusal(body, rules)
    if problem is None:
        return None
    facts = {"index": problem.index, "subject": problem.subject, "field": problem.field}
    wordings = _OPENAI | _ONE_PROVIDER_ONLY | (_DEEPSEEK if rules == "deepseek" else {})
    # Where a provider's words are not known, ours stand in.
    text = wordings[problem.rule].format(**facts) if problem.rule in wordings else str(problem)
    if rules == "deepseek" or problem.rule in ("dropped_reasoning", "forced_while_thinking"):
        return refusal(400, text, "invalid_request_error")
    param = _PARAMS.get(problem.rule, "{field}" if problem.index is None else "messages.[{index}]").format(**facts)
    return refusal(400, text, _CODES.get(problem.rule), param or None)

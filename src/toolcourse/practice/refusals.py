"""What a provider refuses on Chat Completions, with its status and in its words."""

from typing import Any

from ..history import diagnose
from ..history.problem import provider_wording
from .server import Response, refusal


def refuse(body: dict[str, Any], rules: str) -> Response | None:
    if not isinstance(body.get("messages"), list):
        return refusal(400, "Missing required parameter: 'messages'.", "missing_required_parameter", "messages")
    problems = diagnose(body, rules)
    if not problems:
        return None
    # Providers read from the top, so a stray result is met before the call it leaves unanswered.
    first = next((problem for problem in problems if problem.rule == "orphan_result"), problems[0])
    if rules == "deepseek" or first.rule in ("dropped_reasoning", "forced_while_thinking"):
        return refusal(400, provider_wording(first, rules), "invalid_request_error")
    return refusal(
        400, provider_wording(first, rules), param=None if first.index is None else f"messages.[{first.index}]"
    )

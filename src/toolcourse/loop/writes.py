"""Remember which writes a conversation has made, so that none is made twice."""

import contextlib
import json
from typing import Any

from .tool import Tool, ToolError
from .values import parse_arguments


class WriteLedger:
    """Starts from the writes in the history, so that a conversation can be resumed."""

    def __init__(self, tools: dict[str, Tool], history: list[dict[str, Any]]) -> None:
        self.results: dict[tuple[str, str], str] = {}
        asked: dict[Any, dict[str, Any]] = {}
        for message in history:
            asked |= {call.get("id"): call.get("function") or {} for call in message.get("tool_calls") or []}
            function = asked.pop(message.get("tool_call_id"), {}) if message.get("role") == "tool" else {}
            tool = tools.get(function.get("name", ""))
            if tool and tool.writes and _may_have_run(message.get("content")):
                with contextlib.suppress(ToolError):  # a call that fails these checks never ran
                    arguments = parse_arguments(function.get("arguments"))
                    self.results.setdefault(self.key(tool, arguments), message["content"])

    @staticmethod
    def key(tool: Tool, arguments: dict[str, Any]) -> tuple[str, str]:
        keywords = tool.check(arguments)  # with defaults filled in, so that leaving one out is the same write
        key = tool.key(arguments) if tool.key else keywords
        return tool.name, json.dumps(key, sort_keys=True, default=repr)


def _may_have_run(content: Any) -> bool:
    try:
        result = json.loads(content)
    except (ValueError, TypeError):
        return True
    refused = isinstance(result, dict) and result.keys() == {"error", "category"}
    return not refused or result["category"] == "outcome_unknown"

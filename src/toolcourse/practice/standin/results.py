"""Read the calls and results in a history, and put a result into words."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ...history.reading import calls_of, function_of, text_of
from ..samples import note_on_missing
from .parameter import Parameter, as_dict
from .words import split_name

Call = tuple[str, Any]  # a name and its arguments
_SOUNDS_MISSING = re.compile(r"\bno (such|package|repo)|not (be )?found|n[o']t (exist|find)|unknown|\b404\b", re.I)


@dataclass
class Exchange:
    name: str
    arguments: Any
    result: Any

    @property
    def call(self) -> Call:
        return self.name, self.arguments

    @property
    def error(self) -> str:
        return str(as_dict(self.result).get("error") or "")

    def values_for(self, parameter: Parameter) -> list[Any]:
        """The result's values in a field that is named like the parameter."""
        for key, value in as_dict(self.result).items():
            if key == parameter.name or (parameter.labels and parameter.labels == {w.stem for w in split_name(key)}):
                return value if isinstance(value, list) and not parameter.many else [value]
        return []

    def corrected(self) -> Call | None:
        """The call again, with the value that an error's "Did you mean ...?" offers."""
        offered = re.search(r"did you mean ['\"`]?([\w./-]*\w)", self.error, re.IGNORECASE)
        given = as_dict(self.arguments)
        blamed = [key for key, value in given.items() if len(given) == 1 or str(value) in self.error]
        return (self.name, given | {blamed[0]: offered[1]}) if offered and blamed else None

    def report(self) -> str:
        given = as_dict(self.arguments)
        subject = f"For {', '.join(map(str, given.values()))[:100]}, {self.name}" if given else self.name
        if self.error:
            text = f"{subject} gave an error: {self.error[:500]}"
        else:
            fields = as_dict(self.result) or {"the result": self.result}
            facts = ", ".join(f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
            text = f"{subject} reports {facts[:500]}{' (cut short)' if len(facts) > 500 else ''}."
        # A learner's own tool may say only "no such package", which of the sample is not the whole truth.
        found_nothing = self.error or not self.result or _SOUNDS_MISSING.search(text)
        if found_nothing and "offline sample" not in text and (note := note_on_missing(self.name, given)):
            return f"{text}\n{note}"
        return text


def exchanges(messages: list[dict[str, Any]]) -> list[Exchange]:
    asked: dict[str, dict[str, Any]] = {}
    found = []
    for message in messages:
        asked |= {str(call.get("id")): function_of(call) for call in calls_of(message)}
        if message["role"] == "tool" and (function := asked.get(str(message.get("tool_call_id")))):
            result = _parsed(text_of(message.get("content")))
            found.append(Exchange(str(function.get("name")), _parsed(function.get("arguments")), result))
    return found


def _parsed(text: Any) -> Any:
    try:
        return json.loads(text)
    except ValueError, TypeError, RecursionError:
        return text

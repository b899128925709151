"""A check's verdict, for people and for programs."""

from dataclasses import dataclass, field
from typing import Any

from ..widgets.markup import esc, prose

MIME = "application/vnd.toolcourse.verdict+json"
PASSED, FAILED, NOT_ATTEMPTED = "passed", "failed", "not attempted"
_COLOURS = {PASSED: "#2e9b55", FAILED: "#e0453a", NOT_ATTEMPTED: "#888888"}


@dataclass
class Verdict:
    task: str
    status: str
    details: dict[str, str] = field(default_factory=dict)  # such as Expected, Actual and Likely cause

    def __repr__(self) -> str:
        return "\n".join([f"{self.task}: {self.status}", *(f"  {name}: {text}" for name, text in self.details.items())])

    def __bool__(self) -> bool:
        return self.status == PASSED

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        lines = ""
        for name, text in self.details.items():
            as_html = esc if name in ("When", "Actual") else prose  # those two quote values, which must stay exact
            lines += f"<br><b>{name}:</b> {as_html(text, 1500)}"
        style = f"border-left: 4px solid {_COLOURS[self.status]}; padding: 4px 10px; white-space: pre-wrap"
        html = f'<div style="{style}"><b>{self.status.capitalize()}</b>: <code>{esc(self.task)}</code>{lines}</div>'
        return {"text/plain": repr(self), "text/html": html, MIME: {"task": self.task, "status": self.status}}

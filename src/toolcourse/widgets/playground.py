"""Edit a tool's description, ask, and see whether the model still chooses it."""

import copy
from collections.abc import Callable
from typing import Any

import ipywidgets as w

from .conversation import Conversation
from .markup import box, esc, table
from .panel import Panel, button, show_outcome


def description_playground(ask: Callable[[str, dict[str, Any]], Any], tool: dict[str, Any], question: str) -> Panel:
    """`ask(question, tool)` returns the model's message. Nothing is sent until the button is pressed."""
    name = w.Text(tool["function"]["name"], description="Name")
    description = w.Textarea(tool["function"].get("description", ""), description="Description", rows=3)
    asked = w.Text(question, description="Question")
    view = w.HTML(box("soft", "Change something, predict what the model will do, then press Ask."))
    tries: list[str] = []

    def attempt() -> str:
        edited = copy.deepcopy(tool)
        edited["function"] |= {"name": name.value, "description": description.value}
        reply = Conversation([ask(asked.value, edited)])
        heading = f"<b>Try {len(tries) + 1}: {'a call' if reply.calls[0] else 'no call'}.</b> "
        given = box("soft", f"{esc(name.value, 64)}: “{esc(description.value, 90)}”")
        tries.insert(0, box("message", heading + given + reply.body(0)))
        return "".join(tries[:3])

    fields = [name, description, asked]
    static = table(("Field", "Starts as"), [(field.description, esc(field.value)) for field in fields])
    return Panel(
        "Playground", [*fields, w.HBox([button("Ask", lambda: show_outcome(view, attempt), True)]), view], static
    )

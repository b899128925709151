"""Edit a tool's description, ask, and see whether the model still chooses it."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from .conversation import Conversation
from .markup import box, esc, table
from .panel import Panel, button, on_enter, show_outcome


def description_playground(ask: Callable[[str, dict[str, Any]], Any], tool: dict[str, Any], question: str) -> Panel:
    """`ask(question, tool)` returns the model's message. Nothing is sent until Ask or Enter is pressed."""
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
        given = box("soft", f"{esc(name.value, 64)}: “{esc(description.value, 500)}”")
        put = box("soft", f"Question: “{esc(asked.value, 500)}”")
        tries.insert(0, box("message", heading + given + put + reply.body(0)))
        return "".join(tries[:3])

    send = partial(show_outcome, view, attempt)
    on_enter(name, send)
    on_enter(asked, send)
    fields = [name, description, asked]
    static = table(("Field", "Starts as"), [(field.description, esc(field.value)) for field in fields])
    return Panel("Playground", [*fields, w.HBox([button("Ask", send, True)]), view], static)

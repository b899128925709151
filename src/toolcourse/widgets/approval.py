"""Approve or deny an action. The cell ends at once, and the decision is acted on when it comes."""

import json
from collections.abc import Callable
from typing import Any

import ipywidgets as w

from .markup import box, code, esc
from .panel import Panel, button, show_outcome


def ask_approval(name: str, arguments: str | dict[str, Any], decide: Callable[[bool], Any]) -> Panel:
    """`decide(approved)` is called once, on the first click, and what it returns is shown."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False, default=repr)
    # Never shortened: nobody can approve what they weren't shown.
    request = f"<p><b>The model asks to run</b> {code(name)} with these arguments:</p><pre>{esc(text, len(text))}</pre>"
    waiting = "Nothing runs until you decide."
    view = w.HTML(box("soft", waiting))

    def choose(approved: bool) -> None:
        if buttons[0].disabled:  # the second click of a double click
            return
        for one in buttons:
            one.disabled = True
        word = "Approved" if approved else "Denied"
        show_outcome(view, lambda: box("good" if approved else "bad", f"<b>{word}.</b> {esc(decide(approved))}"))

    buttons = [button("Approve", lambda: choose(True), True), button("Deny", lambda: choose(False))]
    return Panel("Approval", [w.HTML(request), w.HBox(buttons), view], f"{request}<p>{waiting}</p>")

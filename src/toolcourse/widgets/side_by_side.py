"""The same moment of a conversation, as two protocols put it on the wire."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as w

from .markup import box, columns, esc, json_block
from .panel import Panel


def side_by_side(wires: Mapping[str, Mapping[str, Any]]) -> Panel:
    """`wires` maps each protocol to its bodies, by the name of the moment, such as "Request 1"."""
    protocols = list(wires)
    if not protocols:
        notice = "<p>There is nothing to compare yet. Run the cells above first.</p>"
        return Panel("Side by side", [w.HTML(notice)], notice)
    # Buttons, because JupyterLab keeps the arrow keys from a dropdown.
    moment = w.ToggleButtons(options=list(wires[protocols[0]]), description="Moment")
    left = w.ToggleButtons(options=protocols, description="Compare")
    right = w.ToggleButtons(options=protocols, value=protocols[-1], description="with")
    view = w.HTML()

    def draw(_: Any = None) -> None:
        view.value = columns(
            *(box("title", esc(s.value)) + json_block(wires[s.value].get(moment.value)) for s in (left, right))
        )

    for choice in (moment, left, right):
        choice.observe(draw, "value")
    draw()
    static = "".join(
        f"<details><summary>{esc(protocol)}</summary>"
        + "".join(f"<p><b>{esc(name)}</b></p>{json_block(body)}" for name, body in bodies.items())
        + "</details>\n"
        for protocol, bodies in wires.items()
    )
    return Panel("Side by side", [moment, left, right, view], static)

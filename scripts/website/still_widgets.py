"""Run in a lesson's kernel before its first cell. It makes some widgets' plain HTML work with no kernel.

Each control is put through all its positions, and what the widget then shows is kept for `site.js`.
"""

import html
import json
from collections.abc import Iterator
from typing import Any

import ipywidgets as w

from toolcourse.widgets.panel import Controls, Panel

LABELS = ("First", "Back", "Next", "Last")
as_saved = Panel._repr_mimebundle_


def parts(widget: w.Widget, kind: type) -> Iterator[Any]:
    if isinstance(widget, kind):
        yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child, kind)


def stepped(panel: Panel) -> str:
    (controls,) = parts(panel, Controls)
    *_, view = parts(panel, w.HTML)
    toggles = list(parts(panel, w.ToggleButton))

    def frames() -> list[str]:
        shown = []
        for position in range(controls.slider.max + 1):
            controls.slider.value = position
            shown.append(view.value)
        return shown

    views = [frames()]
    buttons = "".join(f'<button data-move="{label}">{label}</button>' for label in LABELS)
    buttons += f'<input type="range" aria-label="Step" value="0" max="{controls.slider.max}">'
    for toggle in toggles:
        toggle.value = True
        views.append(frames())
        buttons += f'<button aria-pressed="false">{toggle.description}</button>'
    return (
        f'<div class="tc tc-{panel.name.lower()}" data-views="{html.escape(json.dumps(views))}">'
        f'<div class="controls">{buttons}</div><div class="view">{views[0][0]}</div>'
        f"<details><summary>All of it, as a table</summary>{panel.static}</details></div>"
    )


def self_test(panel: Panel) -> str:
    """After the style sheet come, for each question, its text, its buttons and a place for the reply."""
    questions, shown, options = [], "", []
    for child in panel.children[1:]:
        if isinstance(child, w.Button):
            options.append(child)
        elif not options:
            shown = child.value
        else:
            for option in options:
                option.click()
                shown += f'<button data-reply="{html.escape(child.value)}">{html.escape(option.description)}</button>'
            questions.append(f'<div class="question">{shown}<div role="status"></div></div>')
            options = []
    return f'<div class="tc tc-self-test">{"".join(questions)}</div>'


def for_a_page(panel: Panel, **options: Any) -> dict[str, Any]:
    bundle = as_saved(panel, **options)
    if panel.name in ("Stepper", "Scrubber"):
        bundle["text/html"] = stepped(panel)
    elif panel.name == "Self-test":
        bundle["text/html"] = self_test(panel)
    else:
        bundle["text/html"] = f"{panel.static}<p><small>{panel.name}: to use it, press <b>Run it here</b>.</small></p>"
    return bundle


Panel._repr_mimebundle_ = for_a_page

"""The frame that every widget shares, and its controls."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets as w

from ..errors import explanation
from .markup import box, prose

HOW_TO_USE = "run this cell in JupyterLab to use it."


@cache
def _style() -> str:
    return f"<style>{(Path(__file__).parents[1] / 'data' / 'widgets.css').read_text(encoding='utf-8')}</style>"


class Panel(w.VBox):
    """A widget that also carries plain HTML, for GitHub, handouts and nbval, where widgets can't run."""

    def __init__(self, name: str, children: Iterable[w.Widget], static: str) -> None:
        super().__init__([w.HTML(_style()), *children], _dom_classes=["tc", "tc-" + name.lower().replace(" ", "-")])
        self.name, self.static = name, static

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        note = f"<p><small>{self.name}: {HOW_TO_USE}</small></p>"
        return {**super()._repr_mimebundle_(**kwargs), "text/plain": f"<{self.name}>", "text/html": self.static + note}


def button(label: str, action: Callable[[], object], primary: bool = False) -> w.Button:
    made = w.Button(description=label, button_style="primary" if primary else "")
    made.on_click(lambda _: action())
    return made


def on_enter(field: w.Text, action: Callable[[], object]) -> None:
    """The page reports Enter first, and only then the text, unless that is unchanged. So wait for the text."""
    field.continuous_update = False  # or Enter could overtake the last few keys
    was_pressed = False

    def pressed(_field: w.Text, content: dict[str, Any], _buffers: Any) -> None:
        nonlocal was_pressed
        if content.get("event") == "submit":
            was_pressed = True
            asyncio.get_running_loop().call_later(0.3, act)

    def act(_change: Any = None) -> None:
        nonlocal was_pressed
        if was_pressed:
            was_pressed = False
            action()

    field.on_msg(pressed)
    field.observe(act, "value")


def failure(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return box("bad", "<b>Interrupted.</b>")
    return box("bad", f"<b>{type(error).__name__}</b>: {prose(explanation(error) or error, 1000)}")


def show_outcome(view: w.HTML, work: Callable[[], str]) -> None:
    """Show what `work` returns, or its error. Left alone, an error in a callback would show nowhere."""
    view.value = box("soft", "Working…")
    try:
        view.value = work()
    except (Exception, KeyboardInterrupt) as error:
        view.value = failure(error)


class Controls(w.HBox):
    """First, back, a slider, next and last. The buttons are never disabled, which would drop the keyboard's focus."""

    def __init__(self, draw: Callable[[], None], *extra: w.Widget) -> None:
        self.slider = slider = w.IntSlider(min=0, max=0, readout=False, tooltip="Step")
        slider.observe(lambda _: draw(), "value")

        def move(label: str, to: Callable[[], int]) -> w.Button:
            return button(label, lambda: setattr(slider, "value", to()), primary=label == "Next")

        before = move("First", lambda: 0), move("Back", lambda: slider.value - 1)
        after = move("Next", lambda: slider.value + 1), move("Last", lambda: slider.max)
        super().__init__([*before, *after, slider, *extra])

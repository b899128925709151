"""The stepper: a conversation, one step at a time."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as w

from ..history.reading import function_of
from .conversation import Conversation, mark
from .diagram import Step, describe, diagram, steps_of
from .markup import box, columns, count, esc, json_block
from .panel import Controls, Panel, button

MESSAGES_SHOWN = 5
TOOLS_NOT_GIVEN = (
    "Any tool definitions are sent too. They are not shown, because this view was given only the messages."
)


def step_through(messages: Any, tools: Any = None, *, provider: str | None = None) -> Panel:
    """Step through a history of dicts and SDK messages. With `provider`, its own rules are flagged too."""
    stepper = Stepper(Conversation(messages if tools is None else {"messages": messages, "tools": tools}, provider))
    return Panel("Stepper", [stepper], stepper.conversation.transcript())


def browse(histories: Mapping[str, Any]) -> Panel:
    """Choose one of several histories by its label. It opens on its last step, where the outcome is."""
    if not histories:
        return Panel("History browser", [w.HTML("There is nothing to open.")], "<p>There is nothing to open.</p>")
    first = next(iter(histories))
    stepper = Stepper(Conversation(histories[first]))
    choice = w.Dropdown(options=list(histories), description="Open")
    label = w.HTML()  # a dropdown cuts a long label short

    def show(_: Any = None) -> None:
        place = f'<span class="tc-soft">{choice.index + 1} of {len(histories)}.</span>'
        label.value = box("title label", f"{place} {esc(choice.value)}")
        stepper.load(Conversation(histories[choice.value]))
        stepper.controls.slider.value = stepper.controls.slider.max

    choice.observe(show, "value")
    show()
    # JupyterLab keeps the arrow keys from a dropdown, so there is a button too.
    onward = button("Open another", lambda: setattr(choice, "index", (choice.index + 1) % len(histories)))
    static = f"<p>The first of {len(histories)}: {esc(first)}</p>{stepper.conversation.transcript()}"
    return Panel("History browser", [w.HBox([choice, onward]), label, stepper], static)


class Stepper(w.VBox):
    def __init__(self, conversation: Conversation) -> None:
        self.raw = w.ToggleButton(description="Raw JSON")
        self.raw.observe(lambda _: self.draw(), "value")
        self.controls, self.view = Controls(self.draw, self.raw), w.HTML()
        super().__init__([self.controls, self.view])
        self.load(conversation)

    def load(self, conversation: Conversation) -> None:
        self.conversation, self.steps = conversation, steps_of(conversation)
        self.controls.slider.value = 0
        self.controls.slider.max = max(len(self.steps) - 1, 0)
        self.draw()

    def draw(self) -> None:
        if not self.steps:
            self.view.value = "The history is empty. Add a message, then run this cell again."
            return
        position = self.controls.slider.value
        step = self.steps[position]
        caption = f'<span class="tc-soft">Step {position + 1} of {len(self.steps)}.</span> {describe(self.conversation, step)[1]}'
        if step is self.steps[-1] and self.conversation.waiting:
            caption += f" The next request needs a result for {' '.join(map(mark, self.conversation.waiting[:8]))}."
        both = columns(diagram(self.conversation, self.steps, position), self._history(step))
        self.view.value = f'{self._warning()}<div class="tc-caption" role="status">{caption}</div>{both}'

    def _warning(self) -> str:
        indexes = [index for index in self.conversation.problems if index is not None][:5]
        places = [f"message {index} (step {self.steps.index(Step(index)) + 1})" for index in indexes]
        broken = box("bad", f"<b>This history is broken</b> at {', '.join(places)}. That step says why.")
        return self.conversation.flags(None) + (broken if places else "")

    def _history(self, step: Step) -> str:
        conversation = self.conversation
        end = step.index if step.request else step.index + 1
        start = max(0, end - MESSAGES_SHOWN)
        title = (
            f"What your program sends in request {step.request}"
            if step.request
            else "The history that your program holds"
        )
        tools = conversation.tools if step.request else []
        if self.raw.value:
            request = {"messages": conversation.messages[start:end], **({"tools": tools} if tools else {})}
            content = json_block(request if step.request else conversation.messages[step.index])
            start, title = (start, title) if step.request else (0, f"Message {step.index}")
        else:
            content = "".join(conversation.card(index, current=index == step.index) for index in range(start, end))
            if tools:
                content += box(
                    "message",
                    "<b>and the definition of</b> "
                    + esc(", ".join(str(function_of(t).get("name")) for t in tools), 200),
                )
        if step.request and not conversation.tools_known:
            content += box("message soft", TOOLS_NOT_GIVEN)
        earlier = box("soft", count(start, "earlier message") + ", then:") if start else ""
        shown = earlier + content
        return box("title", title) + box("fitted" if self.raw.value else "latest", f"<div>{shown}</div>")

"""A chat to type into. Each turn shows its tokens, and opens in the stepper."""

import inspect
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from .conversation import Conversation
from .markup import box, code, count, esc
from .panel import Panel, button, failure, on_enter
from .stepper import Stepper

Respond = Callable[[str, Callable[[str], None]], Any]
REDRAW_EVERY = 0.03  # seconds; each redraw sends the whole answer to the page


def chat_box(respond: Respond, tools: Any = None, *, who: str, pause: float = 0) -> Panel:
    """`respond(text, on_text)` takes one turn, and returns what `run` returned. `pause` follows each piece of text."""
    if inspect.iscoroutinefunction(respond):
        raise TypeError("A button can't await, so `respond` must be a plain function. Use `run` in it, and not `arun`.")
    chat = _Chat(respond, tools, pause)
    heading = box("soft", f"Answering: {esc(who)}.")
    entry = w.HBox([chat.field, button("Send", chat.send, primary=True)])
    return Panel("Chat", [w.HTML(heading), chat.turns, entry, chat.total, chat.opened], heading)


class _Chat:
    def __init__(self, respond: Respond, tools: Any, pause: float) -> None:
        self.respond, self.tools, self.pause, self.tokens = respond, tools, pause, 0
        self.turns, self.opened = w.VBox(), w.VBox()
        self.total = w.HTML(box("soft", "Nothing is sent until you press Enter or Send."))
        self.field = w.Text(description="You", placeholder="Type a question", layout={"flex": "1"})
        on_enter(self.field, self.send)

    def send(self) -> None:
        text = self.field.value.strip()
        if not text:
            return
        self.field.value = ""  # at once, so that a second click sends nothing
        turn = _Turn(text, self.pause)
        self.turns.children += (turn,)
        try:
            result = self.respond(text, turn.add)
            if not hasattr(result, "stop"):
                raise TypeError("`respond` must return the result of `run`.")
        except (Exception, KeyboardInterrupt) as error:  # in a callback it would show nowhere
            turn.draw(failure(error))
            self.field.value = text
            return
        self._finish(turn, result)

    def _finish(self, turn: _Turn, result: Any) -> None:
        if result.stop == "answered":
            turn.pieces = [result.answer]  # without what the model said before its calls
            turn.draw()
        else:
            cause = failure(result.error) if result.error else ""
            turn.draw(box("bad", f"This turn has no answer. It stopped with {code(result.stop)}.") + cause)
            self.field.value = turn.question
        facts = [count(len(result.audit), "call"), "no count of tokens"]
        if usage := result.usage:
            self.tokens += usage.total_tokens
            facts[1] = f"{usage.prompt_tokens:,} tokens read, {usage.completion_tokens:,} written"
        number = len(self.turns.children)
        opener = button("Step through", partial(self._open, number, list(result.messages)))
        turn.children += (w.HBox([opener, w.HTML(box("soft", f"Turn {number}: {', '.join(facts)}"))]),)
        self.total.value = f"<b>{count(self.tokens, 'token')}</b> so far, in {count(number, 'turn')}."

    def _open(self, number: int, messages: list[dict[str, Any]]) -> None:
        stepper = Stepper(Conversation({"messages": messages, "tools": self.tools} if self.tools else messages))
        question = max((index for index, one in enumerate(messages) if one["role"] == "user"), default=0)
        stepper.controls.slider.value = next((n for n, step in enumerate(stepper.steps) if step.index >= question), 0)
        self.opened.children = [w.HTML(box("title", f"Turn {number}, from its question on")), stepper]


class _Turn(w.VBox):
    def __init__(self, question: str, pause: float) -> None:
        self.question, self.pause, self.drawn_at = question, pause, 0.0
        self.pieces: list[str] = []
        self.view = w.HTML()
        super().__init__([self.view])
        self.draw(box("soft", "Working…"))

    def add(self, piece: str) -> None:
        self.pieces.append(piece)
        if time.monotonic() - self.drawn_at >= REDRAW_EVERY:
            self.draw()
            self.drawn_at = time.monotonic()
        time.sleep(self.pause)

    def draw(self, note: str = "") -> None:
        answer = box("message said", f"<b>assistant</b> {esc(''.join(self.pieces))}") if self.pieces else ""
        self.view.value = box("message said", f"<b>user</b> {esc(self.question)}") + answer + note

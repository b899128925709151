"""Break a good history with a button, resend it, and read the refusal beside the diagnosis."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from ..history import diagnose
from ..history.reading import calls_of, read_request
from .conversation import Conversation
from .markup import box, prose
from .panel import Panel, button, show_outcome

Messages = list[dict[str, Any]]


def _change_id(messages: Messages) -> Messages:
    first = next((message for message in messages if message["role"] == "tool"), None)
    return [message | {"tool_call_id": "call_wrong"} if message is first else message for message in messages]


BREAKS: dict[str, Callable[[Messages], Messages]] = {
    "Drop the assistant message": lambda messages: [message for message in messages if not calls_of(message)],
    "Drop a result": lambda messages: messages[:-1] if messages[-1]["role"] == "tool" else messages,
    "Change an id": _change_id,
    "Strip the reasoning": lambda messages: [
        {k: v for k, v in m.items() if k != "reasoning_content"} for m in messages
    ],
}


def break_history(request: dict[str, Any], send: Callable[..., Any], provider: str = "practice") -> Panel:
    """`request` holds the keywords of a good request, and `send(**request)` sends one."""
    good = copy.deepcopy(read_request(request)["messages"])
    now = dict(request)
    history, outcome = w.HTML(), w.HTML()

    def change(chosen: str | None) -> None:
        now["messages"] = BREAKS[chosen](good) if chosen else list(good)
        for one in breaks:
            (one.add_class if one.description == chosen else one.remove_class)("tc-on")
        conversation = Conversation(now["messages"])
        conversation.problems.clear()  # the learner predicts first
        cards = "".join(conversation.card(index) for index in range(len(now["messages"])))
        history.value = box("title", f"The break that is on: {chosen}" if chosen else "No break is on") + cards
        outcome.value = box("soft", predict if chosen else "The history is whole. Break it with a button above.")

    def resend() -> str:
        try:
            send(**now)
        except Exception as error:
            found = "".join(box("message", f"<pre>{prose(problem)}</pre>") for problem in diagnose(now, provider))
            return box("bad", f"<b>Refused.</b> {prose(error, 600)}") + box("title", "What diagnose says") + found
        return box("good", "<b>Accepted.</b> The provider replied.")

    predict = "Will the provider accept this? If not, which message is at fault? Press Resend."
    repair = partial(change, None)
    breaks = [button(label, partial(change, label)) for label in BREAKS]
    actions = w.HBox([button("Resend", lambda: show_outcome(outcome, resend), True), button("Repair", repair)])
    repair()
    return Panel("Breakable history", [w.HBox(breaks), history, actions, outcome], Conversation(good).transcript())

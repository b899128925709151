"""You be the model: read the request, write the call, and watch the program run it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from ..history.reading import function_of, plain_message
from .conversation import Conversation, is_error
from .markup import box, columns, json_block
from .panel import Panel, button, on_enter, show_outcome


def be_the_model(messages: list[Any], tools: list[Any], execute: Callable[[str, str], str]) -> Panel:
    """`execute(name, arguments)` takes the learner's call as text, and returns the result as text."""
    history = [plain_message(message) for message in messages]
    request = columns(box("title", "messages") + json_block(history), box("title", "tools") + json_block(tools))
    name = w.Text(function_of(tools[0])["name"], description="Tool")
    arguments = w.Text("{}", description="Arguments")
    answer = w.Text(description="Answer", placeholder="What you would tell the user")
    view = w.HTML()

    def shown() -> str:
        conversation = Conversation(history)
        return "".join(conversation.card(index, current=True) for index in range(len(history))[len(messages) :][-5:])

    def call() -> str:
        call_id = f"call_{len(history)}"
        result = execute(name.value, arguments.value)
        written = {"id": call_id, "type": "function", "function": {"name": name.value, "arguments": arguments.value}}
        history.append({"role": "assistant", "content": None, "tool_calls": [written]})
        history.append({"role": "tool", "tool_call_id": call_id, "content": result})
        if is_error(result):
            told = "The program sent back an error: it refused your call, or the tool failed."
        else:
            told = "The program sent back a result."
        return shown() + box("soft", f"{told} That is all you know. Call again, or answer.")

    def reply() -> str:
        history.append({"role": "assistant", "content": answer.value})
        return shown() + box("soft", "No call in that message, so it is the answer.")

    intro = "<p>You can see only this request, and the messages that get added below.</p>" + request
    send_call, send_answer = partial(show_outcome, view, call), partial(show_outcome, view, reply)
    on_enter(name, send_call)
    on_enter(arguments, send_call)
    on_enter(answer, send_answer)
    calling = w.HBox([arguments, button("Send the call", send_call, True)])
    answering = w.HBox([answer, button("Send the answer", send_answer)])
    return Panel("You be the model", [w.HTML(intro), name, calling, answering, view], intro)

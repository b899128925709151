"""The steps of a conversation: what happened at each, who did it, and its row in the sequence diagram."""

from dataclasses import dataclass

from ..history.reading import function_of, text_of
from .conversation import Conversation, is_error, mark
from .markup import box, count, esc

LANES = ("Model", "Your program", "Tools")
MODEL, PROGRAM, TOOLS = LANES
ROWS_SHOWN = 7


@dataclass(frozen=True)
class Step:
    index: int  # of the message that it adds, or of the reply that it asks for
    request: int = 0  # which request this is, if it is one


def steps_of(conversation: Conversation) -> list[Step]:
    steps, requests = [], 0
    for index, message in enumerate(conversation.messages):
        if message.get("role") == "assistant":
            requests += 1
            steps.append(Step(index, requests))
        steps.append(Step(index))
    return steps


def describe(conversation: Conversation, step: Step) -> tuple[str, str, str]:
    """Who acts, a sentence on what happened, and the drawing."""
    message = conversation.messages[step.index]
    if step.request:
        sent = count(step.index, "message")
        told = f"<b>Your program</b> sends request {step.request}, with the whole history. The model remembers nothing else."
        return PROGRAM, told, box("arrow left", f"request {step.request}: {sent}")
    if message.get("role") == "tool":
        return _describe_result(conversation, step.index)
    if message.get("role") != "assistant":
        what = (
            "the question"
            if message.get("role") == "user"
            else f"a {esc(message.get('role', 'malformed'), 20)} message"
        )
        return PROGRAM, f"<b>Your program</b> adds {what} to the history.", box("note", f"adds {what}")
    if not (calls := conversation.calls[step.index]):
        return (
            MODEL,
            "<b>The model</b> replies with text and no calls, so this turn is over.",
            box("arrow right", "answer"),
        )
    names = [f"{mark(number)} {esc(function_of(call).get('name'), 24)}" for number, call in calls[:4]]
    told = f"<b>The model</b> asks for {count(len(calls), 'call')}. This is only text: it has run nothing."
    return MODEL, told, box("arrow right", "<br>".join(names + ["…"] * (len(calls) > 4)))


def _describe_result(conversation: Conversation, index: int) -> tuple[str, str, str]:
    if index not in conversation.answers:
        return (
            PROGRAM,
            "<b>Your program</b> adds a result that answers no open call.",
            box("note", f"{mark(None)} stray result"),
        )
    number, call = conversation.answers[index]
    letter, name = mark(number), esc(function_of(call).get("name"), 24)
    content = conversation.messages[index].get("content")
    # A history can't show whether a failed call reached the tool, so no arrow is drawn for one.
    if is_error(content):
        told = f"<b>Your program</b> answers call {letter} with an error: it refused the call, or the tool failed."
        return PROGRAM, told, box("note", f"{letter} error result")
    if text_of(content)[:20].replace(" ", "").startswith('{"repeat"'):
        return (
            PROGRAM,
            f"<b>Your program</b> sees that call {letter} is a repeat, and doesn't run it.",
            box("note", f"{letter} repeat"),
        )
    told = f"<b>Your program</b> runs the tool for call {letter}, and adds the result to the history under the same id."
    return TOOLS, told, box("arrow tools right", f"{letter} {name}") + box("arrow tools left", f"{letter} result")


def diagram(conversation: Conversation, steps: list[Step], position: int) -> str:
    """Only the latest rows are drawn, so a click costs the same in a long history as in a short one."""
    first = max(0, position + 1 - ROWS_SHOWN)
    rows = [box("step", box("note", count(first, "earlier step")))] if first else []
    for step in steps[first : position + 1]:
        actor, _, drawing = describe(conversation, step)
        flagged = not step.request and step.index in conversation.problems
        rows.append(box("step" + " now" * (step is steps[position]) + " flagged" * flagged, drawing))
    active = {actor, PROGRAM} if actor == TOOLS else {actor}
    lanes = "".join(f'<span class="{"tc-active" * (lane in active)}">{lane}</span>' for lane in LANES)
    return box("lanes", lanes) + box("latest clipped", box("rows", "".join(rows)))

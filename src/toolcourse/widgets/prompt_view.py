"""A request and its reply, beside the text that the model read and wrote, with matching parts marked."""

import json
import re
from dataclasses import dataclass
from typing import Any

import ipywidgets as w

from ..history.reading import calls_of, function_of, plain, read_request, text_of
from .conversation import mark
from .markup import box, code, columns, esc, table
from .panel import Controls, Panel

MAX_PARTS = 200
MAX_TEXT = 100_000  # characters


@dataclass
class Part:
    label: str
    value: str  # as it stands in the request or the reply
    sought: str  # what to look for in the text
    whole_line: bool = False  # templates write definitions and calls in their own ways, but keep the name
    is_written: bool = False  # by the model, in this reply
    span: tuple[int, int] | None = None


def prompt_view(request: dict[str, Any], prompt: str, output: str, reply: Any) -> Panel:
    """`prompt` is the text that `request` became, and `reply` is the message that was parsed from `output`."""
    if not isinstance(prompt, str) or not isinstance(output, str):
        raise TypeError("The prompt and the output must be text. The order is: request, prompt, output, reply.")
    request = read_request(request)
    definitions = [_definition(tool) for tool in request.get("tools") or []]
    read = [part for n, one in enumerate(request["messages"]) for part in _parts_of(one, f"Message {n}")]
    written = _parts_of({"content": reply} if isinstance(reply, str) else plain(reply), "Reply", is_written=True)
    parts = definitions + read + written
    if len(parts) > MAX_PARTS or len(prompt + output) > MAX_TEXT:
        raise ValueError(f"This shows up to {MAX_PARTS} parts and {MAX_TEXT:,} characters. Use a shorter history.")
    _place(definitions, read, prompt)
    _place([], written, output)
    view = w.HTML()

    def draw() -> None:
        chosen = controls.slider.value - 1  # the first position shows them all
        left = _cards(parts, chosen, is_written=False), _cards(parts, chosen, is_written=True)
        right = _marked(prompt, parts, chosen, is_written=False), _marked(output, parts, chosen, is_written=True)
        view.value = (
            f'<div class="tc-caption" role="status">{_caption(parts, chosen)}</div>'
            + columns(box("title", "The request") + left[0], box("title", "The text that the model reads") + right[0])
            + columns(box("title", "The reply") + left[1], box("title", "The text that the model writes") + right[1])
        )

    controls = Controls(draw)
    controls.slider.max = len(parts)
    draw()
    rows = [
        (esc(part.label), code(part.value, 500), code((output if part.is_written else prompt)[slice(*part.span)], 500))
        if part.span
        else (esc(part.label), code(part.value, 500), "Not found")
        for part in parts
    ]
    return Panel("Prompt view", [controls, view], table(("Part", "In the request or reply", "In the text"), rows))


def _definition(tool: Any) -> Part:
    function = function_of(tool)
    return Part("Definition", json.dumps(function, ensure_ascii=False), str(function.get("name")), whole_line=True)


def _parts_of(message: Any, label: str, is_written: bool = False) -> list[Part]:
    if not isinstance(message, dict):
        raise TypeError(f"{label} is not a message. Pass dicts, or the SDK's message objects.")
    label += "" if is_written else f", {message.get('role')}"
    texts = {f"{label}, reasoning": message.get("reasoning_content"), label: text_of(message.get("content"))}
    parts = [Part(name, text, text.strip()) for name, text in texts.items() if text and text.strip()]
    for function in map(function_of, calls_of(message)):
        name = str(function.get("name"))
        parts.append(Part(f"{label}, call", f"{name} {function.get('arguments')}", name, whole_line=True))
    for part in parts:
        part.is_written = is_written
    return parts


def _matches(part: Part, text: str, end: int) -> list[tuple[int, int]]:
    if not part.whole_line:
        return [one.span() for one in re.finditer(rf"(?<!\w){re.escape(part.sought)}(?!\w)", text[:end])]
    spans = []
    for found in re.finditer(rf"""(name['"]: ?['"]|function=){re.escape(part.sought)}(?![\w-])""", text[:end]):
        line_end = text.find("\n", found.end(), end)
        spans.append((text.rfind("\n", 0, found.start()) + 1, end if line_end < 0 else line_end))
    return spans


def _place(definitions: list[Part], messages: list[Part], text: str) -> None:
    """Messages are sought from the end, so that a short one isn't found in the template's opening words."""
    taken: list[tuple[int, int]] = []

    def free(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(start, end) for start, end in spans if all(end <= left or right <= start for left, right in taken)]

    for part in definitions:
        if spans := free(_matches(part, text, len(text))):
            part.span = spans[0]
            taken.append(part.span)
    before = len(text)
    for part in reversed(messages):
        if spans := free(_matches(part, text, before)):
            part.span = spans[-1]
            before = part.span[0]


def _kind(number: int, chosen: int) -> str:
    return f"part part-{number % 4}" + (" now" if number == chosen else " dim" if chosen >= 0 else "")


def _cards(parts: list[Part], chosen: int, is_written: bool) -> str:
    return "".join(
        box("message " + _kind(number, chosen), f"{mark(number)} <b>{esc(part.label)}</b> {code(part.value, 600)}")
        for number, part in enumerate(parts)
        if part.is_written == is_written
    )


def _marked(text: str, parts: list[Part], chosen: int, is_written: bool) -> str:
    spans = sorted((part.span, n) for n, part in enumerate(parts) if part.span and part.is_written == is_written)
    pieces, done = [], 0
    for (start, end), number in spans:
        classes = " ".join("tc-" + name for name in _kind(number, chosen).split())
        inner = esc(text[start:end], MAX_TEXT)
        pieces.append(f'{esc(text[done:start], MAX_TEXT)}<span class="{classes}">{mark(number)}{inner}</span>')
        done = end
    return f'<pre class="tc-json tc-text">{"".join(pieces)}{esc(text[done:], MAX_TEXT)}</pre>'


def _caption(parts: list[Part], chosen: int) -> str:
    if chosen < 0:
        return "A letter marks the same part on both sides. The template added what is unmarked. Press Next for one part at a time."
    part = parts[chosen]
    if part.span is None:
        said = "It was not found in the text. The template may have dropped it, or written it in another form."
    elif part.is_written:
        said = "The model wrote the marked text, and a parser turned it into this part of the reply."
    else:
        said = "The template wrote it into the text at the marked place."
    return f"{mark(chosen)} <b>{esc(part.label)}.</b> {said}"

"""Scrub through a stream: each fragment, beside the calls assembled so far."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w

from ..history.reading import calls_of, function_of, plain
from .conversation import mark
from .markup import box, code, columns, esc, json_block, table
from .panel import Controls, Panel

MAX_ROWS = 40


def scrub(chunks: Iterable[Any], assemble: Callable[[list[Any]], tuple[dict[str, Any], str | None]]) -> Panel:
    """`assemble(chunks)` returns the message so far and the finish reason."""
    received = list(chunks)
    if not received:
        raise ValueError("There are no chunks. A stream can be read once: keep them with `chunks = list(stream)`.")
    view = w.HTML()

    def draw() -> None:
        seen = controls.slider.value + 1
        message, finish = assemble(received[:seen])
        ended = bool(finish) or seen == len(received)
        lines = [box("message", esc(message["content"], 500))] if message.get("content") else []
        for number, call in enumerate(calls_of(message)[:8]):
            name, arguments = (function_of(call).get(key, "") for key in ("name", "arguments"))
            state = box("soft", "Whole JSON." if _parses(arguments) else "Not JSON." if ended else "Not yet JSON.")
            lines.append(box("message", f"{mark(number)} <b>{esc(name, 64)}</b> {code(arguments, 500)}{state}"))
        lines.append(_ending(message, finish) if ended else box("soft", "Not finished. Run nothing yet."))
        arrived = box("title", f"Chunk {seen} of {len(received)}") + json_block(_fragment(received[seen - 1]))
        view.value = columns(arrived, box("title", "Assembled so far") + "".join(lines))

    controls = Controls(draw)
    controls.slider.max = len(received) - 1
    draw()
    rows = [
        (str(n), code(json.dumps(_fragment(c), ensure_ascii=False), 200)) for n, c in enumerate(received[:MAX_ROWS], 1)
    ]
    return Panel("Scrubber", [controls, view], table(("Chunk", "Fragment"), rows))


def _ending(message: dict[str, Any], finish: str | None) -> str:
    if finish not in ("stop", "tool_calls"):
        return box("bad", "The stream was cut. Run nothing.")
    finished, calls = f"Finished with {code(finish)}", calls_of(message)
    broken = [mark(n) for n, call in enumerate(calls) if not _parses(function_of(call).get("arguments", ""))]
    if broken:
        said = f"{finished}, but the arguments of {' '.join(broken[:8])} are not JSON."
        return box("bad", f"{said} Answer such a call with an error, and don't run it.")
    return box("good", f"{finished}. " + ("Now parse, check and run." if calls else "There is no call to run."))


def _fragment(chunk: Any) -> dict[str, Any]:
    choice = (plain(chunk).get("choices") or [{}])[0]
    fields = {**(choice.get("delta") or {}), "finish_reason": choice.get("finish_reason")}
    return {key: value for key, value in fields.items() if value is not None}


def _parses(text: str) -> bool:
    try:
        json.loads(text)
    except TypeError, ValueError, RecursionError:
        return False
    return True

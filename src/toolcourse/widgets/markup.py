"""HTML pieces. Other people's text enters a page only through `esc`."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any

from ..history.reading import plain

FOLD_AT = 500  # characters shown before the rest is folded
SHOW_AT_MOST = 20_000


def esc(value: Any, limit: int = SHOW_AT_MOST) -> str:
    text = str(value)
    text = text if len(text) <= limit else text[:limit] + "…"
    # The span keeps a pair of dollar signs from being typeset as mathematics.
    return html.escape(text.encode("utf-8", "replace").decode()).replace("$", "<span>$</span>")


def code(value: Any, limit: int = SHOW_AT_MOST) -> str:
    return f"<code>{esc(value, limit)}</code>"


def prose(value: Any, limit: int = SHOW_AT_MOST) -> str:
    """A sentence that marks its code with backticks. Not for a message, which is shown as it was written."""
    return re.sub("`([^`\n]+)`", r"<code>\1</code>", esc(value, limit))


def folded(text: str) -> str:
    if len(text) <= FOLD_AT:
        return esc(text)
    shown = f", the first {SHOW_AT_MOST:,} shown" if len(text) > SHOW_AT_MOST else ""
    return f"{esc(text, 200)}<details><summary>More ({len(text):,} characters{shown})</summary><pre>{esc(text)}</pre></details>"


def json_block(value: Any) -> str:
    def fallback(item: Any) -> Any:
        return plain(item) if hasattr(item, "model_dump") else repr(item)

    text = json.dumps(value, indent=2, ensure_ascii=False, default=fallback, skipkeys=True)[: 2 * SHOW_AT_MOST]
    # A short object or list with nothing nested in it goes on one line.
    text = re.sub(r"[{\[]\n(?:.*[^{\[\n]\n){1,4}? *[}\]]", _on_one_line, text)
    return f'<pre class="tc-json">{esc(text)}</pre>'


def _on_one_line(block: re.Match[str]) -> str:
    opening, *items, closing = (line.strip() for line in block[0].split("\n"))
    joined = opening + " ".join(items) + closing
    return joined if len(joined) <= 60 else block[0]


def box(kind: str, inner: str) -> str:
    return f'<div class="{" ".join("tc-" + name for name in kind.split())}">{inner}</div>'


def columns(*inner: str) -> str:
    return box("columns", "".join(f"<div>{one}</div>" for one in inner))


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A plain table, which reads well with no style sheet. The cells are HTML already."""

    def row(tag: str, cells: Iterable[str]) -> str:
        style = "text-align: left; vertical-align: top"
        return "<tr>" + "".join(f'<{tag} style="{style}">{cell}</{tag}>' for cell in cells) + "</tr>\n"

    body = "".join(row("td", cells) for cells in rows)
    style = "table-layout: auto; margin-left: 0; font-size: inherit"
    return f'<table style="{style}">\n<thead>{row("th", header)}</thead>\n<tbody>{body}</tbody></table>'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

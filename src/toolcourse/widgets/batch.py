"""Many requests behind one button, so that Run All never spends them."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w

from .markup import box, count, esc, table
from .panel import Panel, button, show_outcome


def run_on_click(jobs: Sequence[Any], work: Callable[[Any], dict[str, Any]], results: list[Any], who: str) -> Panel:
    """On a click, append `work(job)` to `results` for each job. After an error, a click goes on from there."""
    notice = f"This makes {count(len(jobs), 'request')} to {esc(who)}. Nothing is sent until you press the button."
    progress, view = w.IntProgress(max=len(jobs), description="Progress"), w.HTML()

    def go() -> str:
        for job in jobs[progress.value :]:
            results.append(work(job))
            progress.value += 1
        rows = [[esc(value, 120) for value in row.values()] for row in results[:20]]
        done = box("good", f"Done: {count(len(results), 'result')}. Run the next cell to sum them up.")
        return done + (table(map(esc, results[0]), rows) if rows else "")

    start = button(f"Send {count(len(jobs), 'request')}", lambda: show_outcome(view, go), True)
    return Panel("Batch", [w.HTML(notice), w.HBox([start, progress]), view], f"<p>{notice}</p>")

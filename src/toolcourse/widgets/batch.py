"""Many requests behind one button, so that Run All never spends them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from .markup import box, count, esc, table
from .panel import Panel, button, failure, show_outcome

ROWS_SHOWN = 20
Row = dict[str, Any]


def run_on_click(jobs: Sequence[Any], work: Callable[[Any], Row], results: list[Any], who: str) -> Panel:
    """On a click, do `work(job)` for each job. Once all are done, their rows are added to `results`.

    Sending again takes the last run's rows out first, so `results` never holds part of a run, or two.
    """
    notice = f"This makes {count(len(jobs), 'request')} to {esc(who)}. Nothing is sent until you press the button."
    batch = Batch(jobs, work, results)
    return Panel("Batch", [w.HTML(notice), batch.controls, batch.view], f"<p>{notice}</p>")


class Batch:
    def __init__(self, jobs: Sequence[Any], work: Callable[[Any], Row], results: list[Any]) -> None:
        self.jobs, self.work, self.results = jobs, work, results
        self.rows: list[Row] = []
        self.runs = 0
        self.progress = w.IntProgress(max=len(jobs), description="Progress")
        self.controls, self.view = w.HBox(), w.HTML()
        self.offer({f"Send {count(len(jobs), 'request')}": self.start})

    def offer(self, actions: dict[str, Callable[[], str]]) -> None:
        """The buttons are new each time, so a click that waited behind a run can't pay for another."""

        def press(label: str) -> None:
            if buttons[0].disabled:
                return
            for one in buttons:
                one.disabled = True
            show_outcome(self.view, actions[label])

        buttons = [button(label, partial(press, label), primary=n == 0) for n, label in enumerate(actions)]
        self.controls.children = [*buttons, self.progress]

    def start(self) -> str:
        last_run = {id(row) for row in self.rows}
        self.results[:] = [row for row in self.results if id(row) not in last_run]
        self.rows, self.runs = [], self.runs + 1
        self.progress.value, self.progress.max = 0, len(self.jobs)
        return self.go_on()

    def go_on(self) -> str:
        again = {f"Send {count(len(self.jobs), 'request')} again": self.start}
        try:
            for job in self.jobs[len(self.rows) :]:
                self.rows.append(self.work(job))
                self.progress.value = len(self.rows)
        except (Exception, KeyboardInterrupt) as error:
            done, total = len(self.rows), len(self.jobs)
            self.offer({f"Send the other {total - done}": self.go_on, **again} if done else again)
            stopped = (
                f"<b>Run {self.runs} stopped after {done} of {total}.</b> There is nothing to sum up until all are done."
                " If you change anything, send them all again."
            )
            return box("bad", stopped) + failure(error) + self.table()
        self.results.extend(self.rows)
        self.offer(again)
        finished = f"Done: {count(len(self.rows), 'result')}, from run {self.runs}. Run the next cell to sum them up."
        changes = "If you change the list of what to send, run this cell again first."
        return box("good", finished) + box("soft", changes) + self.table()

    def table(self) -> str:
        if not self.rows:
            return ""
        shown = [[esc(value, 500) for value in row.values()] for row in self.rows[:ROWS_SHOWN]]
        left_out = len(self.rows) - len(shown)
        return table(map(esc, self.rows[0]), shown) + (box("soft", f"and {left_out:,} more") if left_out else "")

"""A loop's results over all the cases."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from IPython.display import display

from ...widgets.markup import code, esc, prose, table
from ...widgets.stepper import browse
from .case import LESSONS
from .cases import CASES
from .trial import Trial, judge

MAX_HANGS = 3


@dataclass
class Scorecard:
    trials: list[Trial]

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.fault]

    def __repr__(self) -> str:
        if not self.trials:
            return "Not attempted: the loop raises NotImplementedError."
        return f"Passed {len(self.trials) - len(self.failures)} of {len(self.trials)} cases."

    def _ipython_display_(self) -> None:
        # The table is plain output, outside the widget, so that JupyterLab follows its links.
        rows = [(esc(t.case.name), _what_happened(t), _lesson_link(t)) for t in self.failures]
        html = f"<p><b>{self!r}</b></p>" + (table(("Failed case", "What happened", "Lesson"), rows) if rows else "")
        display({"text/plain": repr(self), "text/html": html}, raw=True)
        if rows:
            display(browse({trial.case.name: trial.messages for trial in self.failures}))


def _what_happened(trial: Trial) -> str:
    html = prose(trial.fault)
    for name, text in trial.evidence.items():
        if name == "Stopped at":
            html += f"<br>{name} {code(text)}"
        else:
            html += f'<details><summary>{name}</summary><pre style="white-space: pre-wrap">{esc(text)}</pre></details>'
    return html


def _lesson_link(trial: Trial) -> str:
    return f'<a href="../notebooks/{LESSONS[trial.case.lesson]}.ipynb">{trial.case.lesson:02}</a>'


def gauntlet(loop: Callable[..., Any]) -> Scorecard:
    """Score `loop(client, model, messages, tools)`, which returns the answer's text, or None if it stopped short.

    It is also given `stream`, `approve`, `max_rounds` and `deadline`, where a case needs one.
    """
    if not callable(loop):
        raise TypeError("Pass the loop itself, without brackets: gauntlet(my_loop).")
    if inspect.iscoroutinefunction(loop):
        raise TypeError("The gauntlet's client and tools are not async. Write the loop with a plain `def`.")
    trials: list[Trial] = []
    for case in CASES:
        if sum(trial.hung for trial in trials) >= MAX_HANGS:
            trials.append(Trial(case, f"Not tried, because the loop had hung {MAX_HANGS} times.", []))
            continue
        try:
            trials.append(judge(loop, case))
        except NotImplementedError:
            if not trials:
                return Scorecard([])
            trials.append(Trial(case, "The loop raised NotImplementedError.", []))
    return Scorecard(trials)

"""Run one learner's notebook in a fresh kernel, and collect its verdicts. The file is only read."""

import queue
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager

from ..checks.verdict import FAILED, MIME, NOT_ATTEMPTED, PASSED
from ..settings import SetupError
from . import notebooks

# An endless print would otherwise fill the queues between the kernel and us.
SILENCE = '__import__("sys").stdout = __import__("sys").stderr = open(__import__("os").devnull, "w", encoding="utf-8")'


@dataclass
class Marks:
    path: Path
    statuses: dict[str, str]
    problem: str | None = None


def _listed_tasks(notebook: Any) -> list[str]:
    return [str(task) for task in notebook.get("metadata", {}).get("toolcourse", {}).get("tasks", [])]


def _with_own_tasks(source: str) -> str:
    """Where the marker has the task file that a cell runs, use that one and not the student's."""

    def swap(line: re.Match[str]) -> str:
        own = notebooks.nearest_course() / "tasks" / line[1]
        return f"get_ipython().safe_execfile({str(own)!r}, {{}})" if own.is_file() else line[0]

    return re.sub(r"^%run \.\./tasks/([\w-]+\.py)\s*$", swap, source, flags=re.MULTILINE)


def mark_notebook(path: Path, seconds: float) -> Marks:
    # The tasks are also read from the original, so that deleting one doesn't make it go away.
    original = notebooks.shipped_course() / "exercises" / path.name
    marks = Marks(
        path, dict.fromkeys(_listed_tasks(notebooks.read(original)) if original.exists() else [], NOT_ATTEMPTED)
    )
    try:
        notebook = notebooks.read(path)
        sources = [_with_own_tasks(cell.source) for cell in notebooks.code_cells(notebook)]
        checked = [task for source in sources for task in notebooks.checks_in(source)]
        marks.statuses |= dict.fromkeys([*_listed_tasks(notebook), *checked], NOT_ATTEMPTED)
        if marks.statuses:
            _run(sources, marks, seconds)
    except (SetupError, RuntimeError, OSError, AttributeError, TypeError) as error:
        marks.problem = str(error)
    return marks


def _run(sources: list[str], marks: Marks, seconds: float) -> None:
    manager = notebooks.kernel_manager(KernelManager)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    manager.start_kernel(cwd=str(marks.path.parent), env=notebooks.offline_environment(), **quiet)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=60)
        client.execute(SILENCE, silent=True)
        end = time.monotonic() + seconds
        for number, source in enumerate(sources, start=1):
            # One cell gets half of the time, so that the tasks after an endless one are still marked.
            judged = _run_cell(manager, client, source, marks, until=min(end, time.monotonic() + seconds / 2))
            for task, name in notebooks.checks_in(source).items():
                defined = any(re.search(rf"^(def {name}\b|{name}\s*[:=])", other, re.MULTILINE) for other in sources)
                if judged is not None and task not in judged and defined:  # written, but it doesn't run
                    marks.statuses[task] = FAILED
            if not manager.is_alive() or time.monotonic() >= end:
                cause = f"reached the limit of {seconds:g} s" if manager.is_alive() else "lost its kernel"
                raise RuntimeError(f"It {cause} in code cell {number}. Later tasks were not run.")
            if judged is None:
                marks.problem = f"Code cell {number} ran too long and was interrupted."
                manager.interrupt_kernel()
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def _run_cell(manager: Any, client: Any, source: str, marks: Marks, until: float) -> set[str] | None:
    """The tasks that the cell gave a verdict on, or None if it didn't end. All other output is dropped."""
    request, judged = client.execute(source, allow_stdin=False, stop_on_error=False), set()
    while time.monotonic() < until and manager.is_alive():
        try:
            message = client.get_iopub_msg(timeout=0.2)
        except queue.Empty:
            continue
        content = message["content"]
        verdict = content.get("data", {}).get(MIME) if message["msg_type"] == "display_data" else None
        if (
            isinstance(verdict, dict)
            and verdict.get("task") in marks.statuses
            and verdict.get("status") in (PASSED, FAILED, NOT_ATTEMPTED)
        ):
            marks.statuses[verdict["task"]] = verdict["status"]
            judged.add(verdict["task"])
        if message["msg_type"] == "error" and not marks.problem:
            marks.problem = f"A cell raised {content['ename']}: {content['evalue'][:200]}"
        if message["parent_header"].get("msg_id") == request and content.get("execution_state") == "idle":
            return judged
    return None

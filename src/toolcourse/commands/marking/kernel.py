"""Run one notebook's cells in a fresh kernel, and collect the verdicts that it shows."""

import queue
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.manager import KernelManager

from ...checks import verdict
from ...checks.registry import all_tasks
from ...checks.starters import read_starters
from ...checks.verdict import FAILED, NOT_ATTEMPTED, PASSED
from ...errors import SetupError
from .. import notebooks
from . import isolation
from .exercises import Exercise, tasks_named_in

STATUSES = (PASSED, FAILED, NOT_ATTEMPTED)
IN_KERNEL = f"__import__('importlib').import_module('{__package__}.in_kernel')"  # leaves no name behind
START_SECONDS = 60


@dataclass
class Marks:
    statuses: dict[str, str]
    problems: list[str] = field(default_factory=list)


@dataclass
class Kernel:
    manager: Any
    client: Any
    cancelled: threading.Event
    verdicts: dict[str, str] = field(default_factory=dict)  # the latest for each task

    def is_running(self) -> bool:
        return self.manager.is_alive() and not self.cancelled.is_set()

    def run(self, source: str, until: float, silent: bool = False) -> str:
        """Run a cell, and return its exception in words, if it has one. Output other than verdicts is dropped."""
        request, error = self.client.execute(source, silent=silent, allow_stdin=False, stop_on_error=False), ""
        while time.monotonic() < until and not self.cancelled.is_set():
            try:
                message = self.client.get_iopub_msg(timeout=0.2)
            except queue.Empty:
                if self.manager.is_alive():
                    continue
                break
            is_ours = message["parent_header"].get("msg_id") == request
            match message["content"]:
                case {"data": {verdict.MIME: {"task": str(task), "status": status}}} if status in STATUSES:
                    self.verdicts[task] = status
                case {"ename": name, "evalue": text} if is_ours:
                    error = error or f"{name}: {text[:200]}".rstrip(".")
                case {"execution_state": "idle"} if is_ours:
                    return error
        raise TimeoutError


@contextmanager
def started_kernel(scratch: Path, room: Path, folder: Path, cancelled: threading.Event) -> Iterator[Kernel]:
    python = isolation.make_python(scratch, room)
    manager = notebooks.kernel_manager(KernelManager)
    manager.kernel_spec.argv[0] = str(python)
    manager.start_kernel(
        cwd=str(folder),
        env=isolation.make_environment(scratch, room, python),
        extra_arguments=["--HistoryManager.hist_file=:memory:"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    client, process = manager.client(), psutil.Process(manager.provisioner.pid)
    try:
        client.start_channels()
        client.wait_for_ready(timeout=START_SECONDS)
        kernel = Kernel(manager, client, cancelled)
        kernel.run(f"{IN_KERNEL}.prepare()", time.monotonic() + START_SECONDS, silent=True)
        yield kernel
    finally:
        client.stop_channels()
        isolation.end_processes(process, room)
        manager.shutdown_kernel(now=True)


def load_checks(kernel: Kernel, exercise: Exercise, folder: Path) -> None:
    """Load the teacher's task files, from their copies in `folder`."""
    files = [str(folder / path.name) for path in exercise.task_files]
    call = f"{IN_KERNEL}.use_teachers_checks(get_ipython(), {files!r}, {list(exercise.tasks)!r})"
    try:
        error = kernel.run(call, time.monotonic() + START_SECONDS, silent=True)
    except TimeoutError:
        error = "it never ended"
    if error:
        raise SetupError(
            f"No marks were given, because checks for {exercise.name} are missing. Running {exercise.task_files[0]} "
            f"gave: {error}. Correct that file, and run `toolcourse refresh`."
        )


def run_cells(kernel: Kernel, code: tuple[str, ...], exercise: Exercise, seconds: float) -> Marks:
    problems, stumbled_on = [], set()
    kernel.client.execute("__import__('importlib').invalidate_caches()", silent=True)  # files came after it started
    end = time.monotonic() + seconds
    for number, source in enumerate(code, start=1):
        try:
            # One cell gets half of the time, so that the tasks after an endless one are still marked.
            error = kernel.run(source, until=min(end, time.monotonic() + seconds / 2))
        except TimeoutError:
            stumbled_on |= tasks_named_in(source)
            if not kernel.is_running() or time.monotonic() >= end:
                cause = f"reached the limit of {seconds:g} s" if kernel.is_running() else "lost its kernel"
                problems.append(f"it {cause} in code cell {number}, so later tasks were not run")
                break
            problems.append(f"code cell {number} ran too long and was interrupted")
            kernel.manager.interrupt_kernel()
            continue
        if error:
            stumbled_on |= tasks_named_in(source)
            if not problems:
                problems.append(f"code cell {number} raised {error}")

    statuses = {}
    for task in exercise.tasks:
        does_not_run = task in stumbled_on and not _is_as_handed_out(task, code, exercise)
        statuses[task] = kernel.verdicts.get(task, FAILED if does_not_run else NOT_ATTEMPTED)
    if unchecked := [task for task in exercise.tasks if task not in kernel.verdicts]:
        problems.append(f"it showed no verdict on {', '.join(unchecked)}")
    return Marks(statuses, problems)


def _is_as_handed_out(task: str, code: tuple[str, ...], exercise: Exercise) -> bool:
    """Whether what the task checks is still defined by the starter, and only by that."""
    name = notebooks.checks_in("\n".join(code)).get(task, "")
    definition = re.compile(rf"^\s*((async )?def {name}\b|class {name}\b|{name}\s*[:=])", re.MULTILINE)
    starters = {*exercise.starter_code, *_earlier_starters(task)}
    return {source in starters for source in code if definition.search(source)} == {True}


def _earlier_starters(task: str) -> list[str]:
    """A notebook may be from an earlier release, whose first cell no longer runs."""
    shipped = all_tasks().get(task)
    return read_starters(shipped.starters).get(task, []) if shipped else []

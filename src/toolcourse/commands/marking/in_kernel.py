"""What runs in a student's kernel before their first cell."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import dotenv

from ...connection.settings import OFFLINE


def prepare() -> None:
    plain_load = dotenv.load_dotenv

    def load_dotenv(*args: Any, **options: Any) -> bool:
        # Here it searches from the scratch folder. In a subprocess it may search from a library, so it stays off there.
        os.environ["PYTHON_DOTENV_DISABLED"] = "0"
        try:
            return plain_load(*args, **options)
        finally:
            os.environ.update({"PYTHON_DOTENV_DISABLED": "1", OFFLINE: "1"})

    dotenv.load_dotenv = dotenv.main.load_dotenv = load_dotenv
    # An endless print would otherwise fill the queues between the kernel and the marker.
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115


def use_teachers_checks(shell: Any, files: list[str], task_ids: list[str]) -> None:
    """Register the teacher's checks, and keep them in force whatever has become of the notebook's %run line."""
    from ...checks.registry import all_tasks

    tasks, teachers = all_tasks(), {}
    plain_run = shell.find_line_magic("run")

    def run_teachers(file: str, options: str = "") -> None:
        plain_run(f'{options} "{Path(file).as_posix()}"')
        teachers.update({task_id: tasks[task_id] for task_id in task_ids if task_id in tasks})

    def run(line: str) -> Any:
        for file in files:
            if re.search(rf"(?<![\w-]){re.escape(Path(file).stem)}(\.py)?[\"']?\s*(#.*)?$", line):
                return run_teachers(file, "-i" if "-i" in line.split() else "")
        return plain_run(line)

    names_before = dict(shell.user_ns)
    for file in files:
        run_teachers(file)
    shell.user_ns.clear()  # the file's names reach the notebook only if the notebook runs it
    shell.user_ns.update(names_before)
    if missing := [task_id for task_id in task_ids if task_id not in teachers]:
        raise LookupError(f"there is no check for {', '.join(missing)}")
    shell.register_magic_function(run, "line", "run")
    shell.events.register("pre_run_cell", lambda _: tasks.update(teachers))

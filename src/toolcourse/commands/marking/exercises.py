"""The exercises that can be marked. What tasks each has is read from the teacher's files, never from a hand-in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import SetupError
from .. import notebooks

RUNS_TASKS = r"%run .*tasks/([\w-]+\.py)"


@dataclass(frozen=True)
class Exercise:
    name: str
    tasks: tuple[str, ...]
    task_files: tuple[Path, ...] = ()  # the teacher's; the checks of shipped tasks are in the package
    starter_code: tuple[str, ...] = ()  # empty if no untouched copy is at hand


def code_of(notebook: Any) -> tuple[str, ...]:
    return tuple(cell.source.rstrip() for cell in notebooks.code_cells(notebook) if cell.source.strip())


def stamp_of(notebook: Any) -> tuple[tuple[str, ...], bool]:
    """The tasks that `refresh` wrote into the metadata, and whether the cells are untouched. Some editors drop it."""
    match notebook:
        case {"metadata": {"toolcourse": {"tasks": list(tasks), "hash": cells_hash}}}:
            return tuple(dict.fromkeys(map(str, tasks))), cells_hash == notebooks.cells_hash(notebook)
    return (), False


def known_exercises(course: Path) -> list[Exercise]:
    """The shipped exercises, and those of the teacher's course. Of two with one name, the teacher's counts."""
    known = {exercise.name: exercise for exercise in _handed_out(notebooks.shipped_course())}
    shipped_tasks = {task for exercise in known.values() for task in exercise.tasks}
    for exercise in _handed_out(course):
        is_a_copy = any(exercise.tasks == other.tasks for other in known.values())
        if not is_a_copy and (exercise.task_files or shipped_tasks.issuperset(exercise.tasks)):
            known[exercise.name] = exercise
    for path in sorted(course.glob("tasks/*.py")):  # a teacher may keep tasks/ and nothing else
        tasks = re.findall(rb"""^@task\(\s*(?:task_id=)?["']([\w.-]+)["']""", path.read_bytes(), re.MULTILINE)
        if tasks and all(path not in exercise.task_files for exercise in known.values()):
            known[path.stem] = Exercise(path.stem, tuple(task.decode() for task in tasks), (path,))
    return sorted(known.values(), key=lambda exercise: exercise.name)


def _handed_out(course: Path) -> Iterator[Exercise]:
    """Each exercise as students get it. Short names come first, so that an original comes before its copies."""
    for path in sorted(course.glob("exercises/*.ipynb"), key=lambda path: (len(path.name), path.name)):
        try:
            notebook = notebooks.read(path)
        except SetupError:
            continue  # it may be the very file to be marked, and is then reported as unreadable
        (tasks, untouched), code = stamp_of(notebook), code_of(notebook)
        file_names = dict.fromkeys([*re.findall(RUNS_TASKS, "\n".join(code)), f"{path.stem}.py"])
        task_files = tuple(file for name in file_names if (file := course / "tasks" / name).is_file())
        if tasks:
            yield Exercise(path.stem, tasks, task_files, starter_code=code if untouched else ())


def tasks_named_in(source: str) -> set[str]:
    """Every quoted word outside a comment line, since `check` may get its id from a list or by keyword."""
    code = re.sub(r"^\s*#.*", "", source, flags=re.MULTILINE)
    return set(re.findall(r"""["']([\w.-]+)(?=["'])""", code))


def has_most_of(exercise: Exercise, words: set[str]) -> bool:
    return len(words.intersection(exercise.tasks)) > len(exercise.tasks) / 2


def recognise(words: set[str], stamped: tuple[str, ...], known: list[Exercise]) -> tuple[Exercise, ...]:
    """The exercise that a notebook with these quoted words holds, or several that were pasted together."""

    def evidence(exercise: Exercise) -> tuple[int, bool]:
        return len(words.intersection(exercise.tasks)), stamped == exercise.tasks

    found: list[Exercise] = []
    for exercise in sorted(known, key=evidence, reverse=True):
        if has_most_of(exercise, words) or (not found and any(evidence(exercise))):
            found.append(exercise)
            words = words - set(exercise.tasks)
    return tuple(found)

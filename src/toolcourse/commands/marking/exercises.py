"""The exercises that can be marked. What tasks each has is read from the teacher's files, never from a hand-in."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import SetupError
from .. import notebooks
from ..refresh import exercise_from


@dataclass(frozen=True)
class Exercise:
    name: str
    tasks: tuple[str, ...]
    task_files: tuple[Path, ...] = ()  # the teacher's; the checks of shipped tasks are in the package
    lacks_checks: bool = False
    title: str = ""
    starter_code: tuple[str, ...] = ()  # empty if no untouched copy is at hand
    work_names: tuple[tuple[str, str], ...] = ()  # each task, with the name that its check is given


@dataclass(frozen=True)
class Stamp:
    """What `refresh` wrote into an exercise's metadata. Some editors drop it."""

    tasks: tuple[str, ...] = ()
    untouched: bool = False


def code_of(notebook: Any) -> tuple[str, ...]:
    return tuple(cell.source.rstrip() for cell in notebooks.code_cells(notebook) if cell.source.strip())


def title_of(notebook: Any) -> str:
    headings = (cell.source for cell in notebook.cells if cell.cell_type == "markdown" and cell.source.startswith("#"))
    return next(headings, "").partition("\n")[0].strip()


def stamp_of(notebook: Any) -> Stamp:
    match notebook:
        case {"metadata": {"toolcourse": {"tasks": list(tasks), "hash": cells_hash}}}:
            return Stamp(tuple(dict.fromkeys(map(str, tasks))), cells_hash == notebooks.cells_hash(notebook))
    return Stamp()


def defines(name: str, source: str) -> bool:
    return bool(name and re.search(rf"^\s*((async )?def {name}\b|class {name}\b|{name}\s*[:=])", source, re.MULTILINE))


def known_exercises(course: Path) -> list[Exercise]:
    """The shipped exercises, and those of the teacher's course. Of two with one name, the teacher's counts."""
    shipped = {
        name: _exercise(name, nb, course, set(stamp_of(nb).tasks))
        for name, nb in _handed_out(notebooks.shipped_course())
    }
    shipped_tasks = {task for exercise in shipped.values() for task in exercise.tasks}
    known = dict(shipped)
    for name, notebook in _handed_out(course):
        exercise = _exercise(name, notebook, course, shipped_tasks)
        if all(exercise.tasks != other.tasks for other in known.values()):  # or it is only a copy
            known[name] = exercise
    for path in sorted(course.glob("tasks/*.py")):  # a teacher may keep tasks/ and nothing else
        tasks = re.findall(rb"""^@task\(\s*(?:task_id=)?["']([\w.-]+)["']""", path.read_bytes(), re.MULTILINE)
        if tasks and all(path not in exercise.task_files for exercise in known.values()):
            known[path.stem] = Exercise(path.stem, tuple(task.decode() for task in tasks), (path,))
    return sorted(known.values(), key=lambda exercise: exercise.name)


def _handed_out(course: Path) -> list[tuple[str, Any]]:
    """Each exercise as students get it. Short names come first, so that an original comes before its copies."""
    found = {}
    for path in [*course.glob("exercises/*.ipynb"), *course.glob("solutions/*.ipynb")]:
        if path.stem in found:
            continue
        try:
            notebook = notebooks.read(path)
        except SetupError:
            continue  # it may be the very file to be marked, and is then reported as unreadable
        if path.parent.name == "solutions":
            notebook = exercise_from(notebook)
        if stamp_of(notebook).tasks:
            found[path.stem] = notebook
    return sorted(found.items(), key=lambda item: (len(item[0]), item[0]))


def _exercise(name: str, notebook: Any, course: Path, shipped_tasks: set[str]) -> Exercise:
    stamp, code = stamp_of(notebook), code_of(notebook)
    file_names = dict.fromkeys([*re.findall(r"%run .*tasks/([\w-]+\.py)", "\n".join(code)), f"{name}.py"])
    task_files = tuple(path for file_name in file_names if (path := course / "tasks" / file_name).is_file())
    return Exercise(
        name,
        stamp.tasks,
        task_files,
        lacks_checks=not task_files and not shipped_tasks.issuperset(stamp.tasks),
        title=title_of(notebook),
        starter_code=code if stamp.untouched else (),
        work_names=tuple(notebooks.checks_in("\n".join(code)).items()),
    )


def tasks_named_in(source: str) -> set[str]:
    """Every quoted word outside a comment line, since `check` may get its id from a list or by keyword."""
    code = re.sub(r"^\s*#.*", "", source, flags=re.MULTILINE)
    return set(re.findall(r"""["']([\w.-]+)(?=["'])""", code))


def has_most_of(exercise: Exercise, words: set[str]) -> bool:
    return len(words.intersection(exercise.tasks)) > len(exercise.tasks) / 2


def recognise(notebook: Any, named: Exercise | None, known: list[Exercise]) -> tuple[Exercise, ...]:
    """The exercise that a notebook holds, or several that were pasted together. `named` is the one in its file name."""
    source = "\n".join(code_of(notebook))
    words, stamped, title = tasks_named_in(source), stamp_of(notebook).tasks, title_of(notebook)

    def evidence(exercise: Exercise) -> tuple[int, bool, bool, bool]:
        # A lesson may have its exercise's file name, so the name alone is not enough.
        has_work = any(defines(name, source) for _, name in exercise.work_names)
        return (
            len(words.intersection(exercise.tasks)),
            stamped == exercise.tasks,
            exercise == named and has_work,
            bool(title) and title == exercise.title and not stamped,
        )

    found: list[Exercise] = []
    for exercise in sorted(known, key=evidence, reverse=True):
        if has_most_of(exercise, words) or (not found and any(evidence(exercise))):
            found.append(exercise)
            words -= set(exercise.tasks)
    return tuple(found)

"""Look into a handed-in file, to see which exercise it holds and whether anyone worked in it."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...errors import SetupError
from .. import notebooks
from . import names
from .exercises import RUNS_TASKS, Exercise, code_of, has_most_of, recognise, stamp_of, tasks_named_in
from .files import File

DOCUMENTS = (".pdf", ".html", ".htm", ".doc", ".docx", ".odt", ".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass(frozen=True, eq=False)
class HandIn:
    file: File
    exercises: tuple[Exercise, ...] = ()
    code: tuple[str, ...] = ()
    is_notebook: bool = False
    untouched: bool = False
    is_scrap: bool = False  # a lesson or a blank notebook, in which a task or two were tried
    is_shipped_solution: bool = False
    problem: str = ""  # why it can't be marked

    @property
    def is_work(self) -> bool:
        """Whether it is an exercise, or might be one if it could be opened."""
        return bool(self.exercises or (self.problem and (self.is_notebook or self.file.is_folder)))

    @property
    def is_worked_in(self) -> bool:
        return bool(self.exercises) and not self.untouched

    @property
    def is_document(self) -> bool:
        return self.file.shown.suffix.lower() in DOCUMENTS

    @property
    def in_course_folder(self) -> bool:
        return self.file.shown.parent.name in notebooks.FOLDERS


def look_into(file: File, known: list[Exercise]) -> HandIn:
    if file.problem or file.is_folder or not _is_notebook(file.path):
        return HandIn(file, problem=file.problem)
    named = names.exercise_in(file.shown.name, known)
    try:
        notebook = notebooks.read(file.path)
    except SetupError:
        problem = "unreadable: it is not a whole notebook, or is over 100 MB. Save it again from JupyterLab"
        return HandIn(file, (named,) if named else (), is_notebook=True, problem=problem)
    # The tag tells the course's solutions from answers that a student keeps in a folder of that name.
    if file.parts[-2:-1] == ("solutions",) and any(map(_is_solution_cell, notebook.cells)):
        return HandIn(file, is_shipped_solution=True)
    code, (stamped, untouched) = code_of(notebook), stamp_of(notebook)
    words = tasks_named_in(source := "\n".join(code))
    exercises = recognise(words, stamped, known)
    tasks = stamped or (notebooks.checks_in(source) if re.search(RUNS_TASKS, source) else ())
    missing = [task for task in tasks if all(task not in exercise.tasks for exercise in known)]
    if missing and not any(exercise.task_files for exercise in exercises):
        raise SetupError(
            f"Nothing was run, because the checks for {missing[0]} are missing, and {file.shown} needs them. "
            "Run this in the folder that holds the lesson's tasks/, name that folder with --course, or move that notebook away."
        )
    untouched = untouched or any(code == exercise.starter_code for exercise in exercises)
    is_scrap = not (stamped or named or any(has_most_of(exercise, words) for exercise in exercises))
    return HandIn(file, exercises, code, is_notebook=True, untouched=untouched, is_scrap=is_scrap)


def _is_solution_cell(cell: object) -> bool:
    match cell:
        case {"metadata": {"tags": list(tags)}}:
            return "solution" in tags
    return False


def _is_notebook(path: Path) -> bool:
    """Browsers and mail programs save a notebook as .json or .txt, or with no suffix."""
    if path.suffix.lower() not in (".json", ".txt", ""):
        return path.suffix.lower() == ".ipynb"
    if ".ipynb" in path.name.lower():
        return True
    try:
        with path.open("rb") as file:
            return b'"cell_type"' in file.read(100_000)
    except OSError:
        return False

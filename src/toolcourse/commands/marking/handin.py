"""Look into a handed-in file, to see which exercise it holds and whether anyone worked in it."""

from dataclasses import dataclass
from pathlib import Path

from ...errors import SetupError
from .. import notebooks
from . import names
from .exercises import Exercise, code_of, has_most_of, recognise, stamp_of, tasks_named_in
from .files import File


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
        """Whether it is an exercise, or might be one if it could be opened or had its checks."""
        return bool(self.exercises or (self.problem and (self.is_notebook or self.file.is_folder)))

    @property
    def is_worked_in(self) -> bool:
        return bool(self.exercises) and not self.untouched


def look_into(file: File, known: list[Exercise]) -> HandIn:
    if file.problem or file.is_folder or not _is_notebook(file.path):
        return HandIn(file, problem=file.problem)
    named = names.exercise_in(file.shown.name, known)
    try:
        notebook = notebooks.read(file.path)
    except SetupError:
        problem = "unreadable: it is not a whole notebook, or is over 100 MB. Save it again from JupyterLab"
        return HandIn(file, (named,) if named else (), is_notebook=True, problem=problem)
    code, stamp, exercises = code_of(notebook), stamp_of(notebook), recognise(notebook, named, known)
    # The tag tells the course's solutions from answers that a student keeps in a folder of that name.
    if file.parts[-2:-1] == ("solutions",) and any(map(_is_solution_cell, notebook.cells)):
        return HandIn(file, is_shipped_solution=True)
    problem = ""
    if not exercises and (tasks := stamp.tasks or tuple(notebooks.checks_in("\n".join(code)))):
        problem = f"the checks for {tasks[0]} are missing. Run this in the folder that holds the lesson's tasks/"
    untouched = stamp.untouched or any(code == exercise.starter_code for exercise in exercises)
    words = tasks_named_in("\n".join(code))
    is_scrap = not (stamp.tasks or named or any(has_most_of(exercise, words) for exercise in exercises))
    return HandIn(file, exercises, code, is_notebook=True, untouched=untouched, is_scrap=is_scrap, problem=problem)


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

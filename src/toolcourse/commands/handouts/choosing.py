"""Which notebooks are handed out, and in which version, so that no answer is among them.

A notebook is known by its source: its path within the course, such as "notebooks/03_the_loop.ipynb".
"""

import re
from pathlib import Path
from typing import Any

import nbformat

from ...checks.verdict import MIME, NOT_ATTEMPTED
from ...errors import SetupError
from .. import notebooks
from ..refresh import exercise_from

# The names that JupyterLab, file managers and browsers give to copies and new files.
SCRATCH_NAME = re.compile(r"-Copy\d+| copy( \d+)?$| \((\d+|copy)\)$|^Copy of |^Untitled\d*$", re.IGNORECASE)


def lessons(course: Path) -> dict[str, Any]:
    """The notebooks and Markdown pages in notebooks/, without their cells tagged "solution"."""
    known = [*notebooks.shipped_course().glob("exercises/*.ipynb"), *_files(course, "solutions/*.ipynb")]
    exercise_openings = {_opening(_read(path)) for path in known} - {""}
    chosen = {}
    for path in [*_files(course, "notebooks/*.ipynb"), *_files(course, "notebooks/*.md")]:
        source = f"notebooks/{path.name}"
        if SCRATCH_NAME.search(path.stem):
            _leave_out(source, "it is named like a copy or a draft. Rename it to hand it out.")
            continue
        notebook = _read_markdown(path) if path.suffix == ".md" else _read(path)
        if path.suffix == ".md" and path.with_suffix(".ipynb").exists():
            _leave_out(source, "a notebook has the same name. Rename it to hand it out.")
        elif _stamp(notebook).get("tasks") or _opens_like(notebook, exercise_openings):
            _leave_out(source, "it is a copy of an exercise, and may hold answers.")
        else:
            chosen[source] = exercise_from(notebook)
    return chosen


def exercises(course: Path) -> dict[str, Any]:
    """Each exercise as it was before anyone worked in it."""
    paths = [*_files(course, "exercises/*.ipynb"), *_files(course, "solutions/*.ipynb")]
    chosen = {}
    for name in sorted({path.name for path in paths}):
        source = f"exercises/{name}"
        if SCRATCH_NAME.search(Path(name).stem):
            _leave_out(source, "it is named like a copy or a draft.")
        elif exercise := _unworked(course, name):
            chosen[source] = exercise
        else:
            _leave_out(
                source,
                f"it may hold answers. To hand it out, keep it as solutions/{name} with the answers tagged `solution`.",
            )
    return chosen


def without_attempts(chosen: dict[str, Any]) -> dict[str, Any]:
    """The notebooks whose checks, once run, found no answer. Even a wrong answer gives much away."""
    kept = {}
    for source, notebook in chosen.items():
        shown = [output.get("data", {}) for cell in notebooks.code_cells(notebook) for output in cell.outputs]
        attempted = [data[MIME]["task"] for data in shown if MIME in data and data[MIME]["status"] != NOT_ATTEMPTED]
        if attempted:
            _leave_out(
                source,
                f"it holds an answer to {attempted[0]}. Tag the answer `solution`, and leave a starter in its place. "
                "If that is the starter, run `toolcourse refresh`.",
            )
        else:
            kept[source] = notebook
    return kept


def _unworked(course: Path, name: str) -> Any:
    saved = _read_if_there(course / "exercises" / name)
    solution = _read_if_there(course / "solutions" / name)
    generated = exercise_from(solution) if solution else None
    if generated and len(generated.cells) == len(solution.cells):
        generated = None  # with nothing tagged, the answers are still in it
    shipped = _read_if_there(notebooks.shipped_course() / "exercises" / name)

    # The stamp holds the hash of the cells that `refresh` generated, so it tells which version the learners have.
    versions = [version for version in (saved, shipped, generated) if version]
    stamped = _stamp(saved).get("hash") if saved else None
    exercise = next((version for version in versions if notebooks.cells_hash(version) == stamped), None)
    if exercise is None:
        is_shipped_whole = shipped and notebooks.cells_hash(shipped) == _stamp(shipped).get("hash")
        exercise = shipped if is_shipped_whole else generated
    if exercise is None:
        return None

    if saved and exercise is not saved:
        print(f"exercises/{name} has been worked in. Its page shows the exercise without that work.")
    if generated and notebooks.cells_hash(generated) != notebooks.cells_hash(exercise):
        print(f"solutions/{name} differs from its exercise. To hand out the changes, run `toolcourse refresh` on it.")
    return exercise_from(exercise)


def _files(course: Path, pattern: str) -> list[Path]:
    return sorted(path for path in course.glob(pattern) if path.is_file() and not path.name.startswith("."))


def _read(path: Path) -> Any:
    notebook = notebooks.read(path)
    notebook.setdefault("metadata", nbformat.NotebookNode())
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]  # Shift+Enter leaves an empty last cell
    for cell in notebook.cells:
        tags = cell.setdefault("metadata", nbformat.NotebookNode()).get("tags", [])
        cell.metadata["tags"] = sorted({tag.strip().lower() for tag in tags})  # "Solution" hides a cell too
    return notebook


def _read_if_there(path: Path) -> Any:
    return _read(path) if path.is_file() else None


def _read_markdown(path: Path) -> Any:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])


def _stamp(notebook: Any) -> dict[str, Any]:
    return notebook.metadata.get("toolcourse", {})


def _opening(notebook: Any) -> str:
    if notebook.cells and notebook.cells[0].cell_type == "markdown":
        return notebook.cells[0].source.strip()
    return ""


def _opens_like(notebook: Any, openings: set[str]) -> bool:
    """The first cell gives an exercise away even where the stamp is gone, as in an export to Markdown."""
    return any(f"{_opening(notebook)}\n".startswith(f"{opening}\n") for opening in openings)


def _leave_out(source: str, why: str) -> None:
    print(f"Left out {source}: {why}")

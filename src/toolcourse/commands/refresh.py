"""`toolcourse refresh`: run the lessons and solutions, tidy them, and generate the exercises."""

import ast
import contextlib
import copy
import json
import os
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..checks.registry import all_tasks
from ..checks.starters import STARTERS, read_starters, same_code
from ..errors import SetupError
from . import notebooks, versions
from .folder import announce, is_working_copy
from .notebooks import cells_hash, checks_in, code_cells, text_hash

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def refresh(paths: list[Path]) -> int:
    sources = _sources(paths)
    for root in sorted({_root(path) for path in sources}):
        announce(root)
    named = {path.resolve() for path in paths}
    if spared := [path for path in sources if _would_spoil(path, is_named=path in named)]:
        sources = [path for path in sources if path not in spared]
        print(
            f"This is a working copy, so {len(spared)} of the course's notebooks were passed over: "
            "outputs would spoil their predictions. To refresh one that you have changed, name it."
        )
    for root in {path.parents[1] for path in sources if path.parent.name == "solutions"}:
        for path, by_task in starters(root).items():
            path.write_text(json.dumps(by_task, indent=1) + "\n", encoding="utf-8", newline="\n")
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(_refresh_one, path) for path in sources]:
            try:
                print(job.result())
            except SetupError as error:
                failures += 1
                print(error)
    return 1 if failures else 0


def _sources(paths: list[Path]) -> list[Path]:
    found: set[Path] = set()
    for path in map(Path.resolve, paths):
        if not path.exists():
            raise SetupError(f"There is no {path.name} in {path.parent}. Check the path.")
        inside = [*path.glob("notebooks/*.ipynb"), *path.glob("solutions/*.ipynb")] or path.glob("*.ipynb")
        found |= {path} if path.is_file() else set(inside)
    # An exercise is never its own source.
    found = {path.parents[1] / "solutions" / path.name if path.parent.name == "exercises" else path for path in found}
    if not found:
        raise SetupError("No notebooks were found. Run this in a folder that holds notebooks/ or solutions/.")
    return sorted(found)


def _root(path: Path) -> Path:
    return path.parents[1] if path.parent.name in notebooks.FOLDERS else path.parent


def _would_spoil(path: Path, is_named: bool) -> bool:
    """Whether this is a learner's copy of one of the course's notebooks, unless they changed it and ask for it."""
    root = _root(path)
    if not is_working_copy(root):
        return False
    known = versions.known_versions(versions.read_versions(root / versions.HANDED_OUT))
    name = path.relative_to(root).as_posix()
    return name in known and (not is_named or versions.fingerprint_of(path) in known[name])


def _refresh_one(path: Path) -> str:
    notebook = notebooks.read(path)
    before = cells_hash(notebook)
    copy_from_package(notebook, path.name)
    _run(notebook, path)
    if cells_hash(notebooks.read(path)) != before:
        raise SetupError(f"{path.name} was saved while it ran, so it was left alone. Refresh it again.")
    notebooks.write(notebook, path)
    done = f"Refreshed {path.parent.name}/{path.name}"
    if path.parent.name != "solutions":
        return done
    target = path.parents[1] / "exercises" / path.name
    target.parent.mkdir(exist_ok=True)
    exercise = exercise_from(notebook)
    _run(exercise, target)
    if target.exists() and cells_hash(old := notebooks.read(target)) != old.metadata.get("toolcourse", {}).get("hash"):
        return f"{done}. exercises/{path.name} holds someone's work and was left alone; move it away to regenerate it."
    notebooks.write(exercise, target)
    return f"{done} and its exercise"


def _run(notebook: Any, path: Path) -> None:
    notebooks.execute(notebook, path, notebooks.offline_environment())
    notebook.metadata.pop("widgets", None)
    notebook.metadata.pop("jupytext", None)
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    for cell in code_cells(notebook):
        cell.metadata.pop("execution", None)
        for output in cell.outputs:  # A saved view would reopen as "Error displaying widget".
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)


def _tags(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", []))


def exercise_from(solution: Any) -> Any:
    """The solution without its cells tagged "solution"."""
    exercise = copy.deepcopy(solution)
    exercise.cells = [cell for cell in exercise.cells if "solution" not in _tags(cell)]
    tasks = [task for cell in code_cells(exercise) for task in checks_in(cell.source)]
    exercise.metadata["toolcourse"] = {"format": 1, "hash": cells_hash(exercise), "tasks": tasks}
    return exercise


def definition(source: str, name: str) -> str | None:
    """The source of the function or annotated constant with this name."""
    for node in ast.walk(ast.parse(source)):
        named = getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", None)
        if named == name and isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.AnnAssign):
            return textwrap.dedent(ast.get_source_segment(source, node, padded=True) or "")
    return None


def copy_from_package(notebook: Any, file_name: str) -> None:
    """Fill each cell tagged like "from:examples.run_loop" with that definition, so that it is written once."""
    for cell in code_cells(notebook):
        for place in (tag.removeprefix("from:") for tag in _tags(cell) if tag.startswith("from:")):
            *module, name = place.split(".")
            path = Path(__file__).parents[1].joinpath(*module).with_suffix(".py")
            source = definition(path.read_text(encoding="utf-8"), name) if path.is_file() else None
            if source is None:
                raise SetupError(f"{file_name} has a cell tagged from:{place}, but the package has no such name.")
            if cell.source not in ("", source) and text_hash(cell.source) != cell.metadata.get("copied"):
                raise SetupError(
                    f"{file_name} was left alone: its copy of {name} was edited. Edit {path.name} and empty the cell."
                )
            cell.source, cell.metadata["copied"] = source, text_hash(source)


def starters(root: Path) -> dict[Path, dict[str, list[str]]]:
    """The functions as exercises hand them out, now and earlier, by which `check` knows that one is untouched.

    They are grouped by the file to keep them in: the package's for its tasks, and tasks/ for a teacher's own.
    """
    found: dict[Path, dict[str, list[str]]] = {}
    for path in sorted(root.glob("solutions/*.ipynb")):
        cells = code_cells(exercise_from(notebooks.read(path)))
        for task, name in (pair for cell in cells for pair in checks_in(cell.source).items()):
            file = root / ("src/toolcourse/checks/tasks" if task in all_tasks() else "tasks") / STARTERS
            for cell in (cell for cell in cells if f"def {name}(" in cell.source and file.parent.is_dir()):
                seen = found.setdefault(file, read_starters(file)).setdefault(task, [])
                with contextlib.suppress(SyntaxError):  # running the notebook will report it
                    source = definition(cell.source, name)
                    if source and not any(same_code(source, version) for version in seen):
                        seen.append(source)
    return found

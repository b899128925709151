"""Give each notebook the stand-in's outputs. What a teacher saved may be a live model's, and is never used."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ...errors import SetupError
from .. import notebooks
from ..notebooks import code_cells
from . import privacy

SECONDS_A_CELL = 120
MAX_FILES = 20_000
MAX_BYTES = 1_000_000_000


def fill_in(chosen: dict[str, Any], course: Path, handouts_folder: Path) -> None:
    """Use the shipped outputs where they fit, and run the other notebooks."""
    to_run = {}
    for source, notebook in chosen.items():
        for cell in code_cells(notebook):
            cell.update(outputs=[], execution_count=None)
        if shipped := _shipped_with_same_code(source, notebook, course):
            for cell, original in zip(code_cells(notebook), code_cells(shipped), strict=True):
                cell.outputs = original.outputs
        elif code_cells(notebook):
            to_run[source] = notebook
    if to_run:
        run_all(to_run, course, handouts_folder)


def run_all(to_run: dict[str, Any], course: Path, handouts_folder: Path) -> None:
    files = _files_to_copy(course, handouts_folder.resolve())
    print("This executes the code in these notebooks, with your permissions, on the stand-in and in a scratch copy:")
    print("\n".join(f"  {source}" for source in to_run), flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda source: _run(source, to_run[source], course, files), to_run)
        failures = {source: failure for source, failure in zip(to_run, results, strict=True) if failure}
    if failures:
        advice = (
            "No page was written. Fix the cell, or move the notebook to another folder. "
            "Tag the cell `raises-exception` if it is meant to fail, or `solution` if it needs a cell with that tag."
        )
        if any((notebooks.shipped_course() / source).exists() for source in failures):
            advice += "\nIf the notebook is from an older release, `toolcourse renew FILE` gets the new one."
        raise SetupError("\n".join([*failures.values(), advice]))


def _shipped_with_same_code(source: str, notebook: Any, course: Path) -> Any:
    path = notebooks.shipped_course() / source
    if path.suffix != ".ipynb" or not path.is_file():
        return None
    shipped = notebooks.read(path)
    # People also work in the clone itself. `refresh` leaves just this entry, and any other run adds to it.
    if shipped.metadata.get("language_info") != {"name": "python"}:
        return None
    if any(cell.get("execution_count") is None for cell in code_cells(shipped)):
        return None
    code = [cell.source.strip() for cell in code_cells(notebook)]
    if code != [cell.source.strip() for cell in code_cells(shipped)]:
        return None
    for script in path.parent.glob("*.py"):
        own = (course / source).with_name(script.name)
        if script.stem in "\n".join(code) and own.is_file() and own.read_bytes() != script.read_bytes():
            return None
    return shipped


def _files_to_copy(course: Path, handouts_folder: Path) -> list[Path]:
    """What a notebook may read as it runs: the course without its hidden files, answers and virtual environments."""
    files, size = [], 0
    waiting, seen = [course], {handouts_folder, (course / "solutions").resolve()}
    while waiting:
        for path in waiting.pop().glob("[!.]*"):
            if path.is_dir() and path.resolve() not in seen and not (path / "pyvenv.cfg").exists():
                seen.add(path.resolve())  # a symbolic link may lead in a circle
                waiting.append(path)
            elif path.is_file() and not path.match("exercises/*.ipynb"):
                files.append(path)
                size += path.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise SetupError(
                f"{course} holds over {MAX_FILES:,} files or 1 GB, which is too much to copy for a run. "
                "Move what the lessons don't need to another folder."
            )
    return files


def _run(source: str, notebook: Any, course: Path, files: list[Path]) -> str | None:
    """Run the notebook in a copy of the course. Returns what went wrong, if anything."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary).resolve()
        for path in files:
            target = scratch / path.relative_to(course)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)
        (scratch / source).parent.mkdir(exist_ok=True)
        try:
            notebooks.execute(notebook, scratch / source, notebooks.offline_environment(), SECONDS_A_CELL)
        except SetupError:
            return _failure(source, notebook)
    for cell in code_cells(notebook):
        cell.outputs = privacy.without_paths(cell.outputs, [scratch, course])
    return None


def _failure(source: str, notebook: Any) -> str:
    started = [cell for cell in code_cells(notebook) if cell.execution_count]
    if not started:
        return f"{source} failed: its kernel stopped before the first cell had run."
    cell = started[-1]
    place = f"code cell {len(started)}, which begins `{cell.source.strip().splitlines()[0][:80]}`"
    errors = [output for output in cell.outputs if output.output_type == "error"]
    if errors and "raises-exception" not in cell.metadata.get("tags", []):
        cause = " ".join(f"{errors[-1].ename}: {errors[-1].evalue}".split())
        return f"{source} failed in {place}.\n  {cause[:300]}"
    # A kernel may die before it has said which cell it was starting.
    return f"{source} failed in or just after {place}.\n  A cell stopped the kernel, or took over {SECONDS_A_CELL} seconds."

"""`toolcourse check`: one learner's progress, or a class's."""

import csv
import json
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from ..checks.verdict import FAILED, NOT_ATTEMPTED, PASSED
from ..settings import SetupError
from .marker import Marks, mark_notebook
from .notebooks import FOLDERS

STATUSES = (PASSED, FAILED, NOT_ATTEMPTED)


def check(paths: list[Path], output: str, seconds: float) -> int:
    students = find_students(paths)
    files = sorted({path for found in students.values() for path in found})
    print(f"Running the code in {len(files)} notebook(s), with your permissions.", file=sys.stderr)
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        running = pool.map(lambda path: mark_notebook(path, seconds), files)
        marked = {
            marks.path: marks for marks in tqdm(running, total=len(files), unit="notebook", leave=False, disable=None)
        }
    finally:
        pool.shutdown(cancel_futures=True)
    for marks in (marks for marks in marked.values() if marks.problem):
        print(_printable(f"{marks.path}: {marks.problem}"), file=sys.stderr)
    for name in (name for name, found in students.items() if not found):
        print(_printable(f"{name}: no notebook was handed in."), file=sys.stderr)
    if not any(marks.statuses for marks in marked.values()):
        raise SetupError(
            "No notebook with a task was found. Give the exercises folder, or a folder of students' folders."
        )

    by_student = {name: [marked[path] for path in found] for name, found in students.items()}
    if output == "json":
        rows = [
            {"notebook": m.path.as_posix(), "task": t, "status": s}
            for m in marked.values()
            for t, s in m.statuses.items()
        ]
        print(json.dumps(rows, indent=1))
    elif output == "csv":
        _print_csv(class_table(by_student))
    elif len(students) > 1:
        _print_class(class_table(by_student))
    else:
        _print_learner([marks for marks in marked.values() if marks.statuses])
    return 0


def find_students(paths: list[Path]) -> dict[str, list[Path]]:
    """Each student's notebooks. A folder is one learner's if it has exercises/, or notebooks and no folders of them."""
    students: dict[Path, list[Path]] = {}
    for path in paths:
        if not path.exists():
            raise SetupError(f"There is no {path}. Check the path.")
        if path.is_file():
            students.setdefault(_owner(path.parent), []).append(path)
        elif (path / "exercises").is_dir():
            students.setdefault(path.resolve(), []).extend(_work_in(path / "exercises"))
        else:
            folders = {
                child: _work_in(child)
                for child in sorted(path.iterdir())
                if child.is_dir() and not _skipped(child.name)
            }
            if any(folders.values()):
                students |= {child.resolve(): found for child, found in folders.items()}
            if loose := sorted(path.glob("[!.]*.ipynb")):
                students.setdefault(_owner(path), []).extend(loose)
    names = Counter(folder.name for folder in students)
    return {folder.name if names[folder.name] == 1 else str(folder): found for folder, found in students.items()}


def _owner(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.parent if folder.name in FOLDERS else folder


def _skipped(name: str) -> bool:
    """A working copy also holds the lessons and the solutions, which are not the learner's work."""
    return name.startswith((".", "__")) or name in ("notebooks", "solutions")


def _work_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.ipynb") if not any(map(_skipped, path.relative_to(folder).parts)))


def class_table(by_student: dict[str, list[Marks]]) -> dict[str, dict[str, str]]:
    """Every student's status on every task that anyone handed in. Of two copies of a notebook, the better counts."""
    tasks = sorted({task for work in by_student.values() for marks in work for task in marks.statuses})
    return {
        name: {
            task: min([m.statuses.get(task, NOT_ATTEMPTED) for m in work] or [NOT_ATTEMPTED], key=STATUSES.index)
            for task in tasks
        }
        for name, work in by_student.items()
    }


def _counts(statuses: dict[str, str]) -> list[int]:
    return [list(statuses.values()).count(status) for status in STATUSES]


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)


def _print_counts(heading: str, rows: list[tuple[str, dict[str, str]]]) -> None:
    lines = [(heading, *STATUSES), *((_printable(name), *_counts(statuses)) for name, statuses in rows)]
    width = max(len(str(line[0])) for line in lines)
    for name, passed, failed, untouched in lines:
        print(f"{name:<{width}}  {passed:>6}  {failed:>6}  {untouched:>13}")


def _print_learner(work: list[Marks]) -> None:
    _print_counts("notebook", [(marks.path.name, marks.statuses) for marks in work])
    todo = [(marks.path, task, status) for marks in work for task, status in marks.statuses.items() if status != PASSED]
    total = sum(len(marks.statuses) for marks in work)
    print(f"\n{total - len(todo)} of {total} tasks passed.")
    if todo:
        path, task, status = min(todo, key=lambda item: STATUSES.index(item[2]))
        print(
            _printable(
                f'Next: {"fix" if status == FAILED else "start"} {task} in {path}. If stuck, run hint("{task}") there.'
            )
        )


def _print_class(table: dict[str, dict[str, str]]) -> None:
    _print_counts("student", list(table.items()))
    failures = Counter(task for statuses in table.values() for task, status in statuses.items() if status == FAILED)
    if failures:
        print("\nFailed most often: " + ", ".join(f"{_printable(task)} ({n})" for task, n in failures.most_common(3)))


def _print_csv(table: dict[str, dict[str, str]]) -> None:
    def text(cell: str) -> str:  # a spreadsheet would run a cell that starts like a formula
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1].isspace() else cell

    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["student", *STATUSES, *map(text, next(iter(table.values())))])
    writer.writerows([text(name), *_counts(statuses), *statuses.values()] for name, statuses in table.items())

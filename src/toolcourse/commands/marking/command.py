"""`toolcourse check`, from start to end."""

import os
import re
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from ...checks.verdict import NOT_ATTEMPTED
from ...errors import SetupError
from . import isolation, report
from .copying import copy_students_files, copy_teachers_files
from .exercises import Exercise, known_exercises
from .kernel import Marks, load_checks, run_cells, started_kernel
from .students import find_students
from .work import Student, few


def check(paths: list[Path], course: Path, output: str, seconds: float) -> int:
    """Mark what lies under `paths`. `course` is the teacher's folder, with any exercises and checks of their own."""
    if not seconds > 0:
        raise SetupError("--timeout must be a number of seconds above 0.")
    with tempfile.TemporaryDirectory(prefix="toolcourse-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        roll = find_students(paths, known_exercises(course), scratch)
        results = _mark_all(roll.students, course, scratch, seconds)
    notes = [f"Passed over {name} in {few(sorted(places))}." for name, places in sorted(roll.passed_over.items())]
    notes += report.left_out_notes(roll.left_out)
    notes += [f"{result.student.name}: {note}" for result in results for note in result.notes()]
    for note in notes:
        print(report.printable(note), file=sys.stderr)
    if not any(result.marks for result in results):
        raise SetupError("No exercise could be marked. Give the exercises folder, or a folder of students' work.")
    if output == "json":
        report.print_json(results)
    elif output == "csv":
        report.print_csv(results)
    elif len(results) > 1:
        report.print_class(results)
    else:
        report.print_learner(results[0])
    return 0


def _mark_all(students: list[Student], course: Path, scratch: Path, seconds: float) -> list[report.Result]:
    results = [report.Result(student, {}) for student in students]
    jobs = [(result, exercise) for result in results for exercise in result.student.work]
    print(f"Running the code in {len(jobs)} notebook(s), with your permissions.", file=sys.stderr)
    isolation.prepare(scratch)
    pool, cancelled = ThreadPoolExecutor(os.cpu_count()), threading.Event()

    def mark(student: Student, exercise: Exercise) -> Marks:
        handin, unmarked = student.work[exercise], dict.fromkeys(exercise.tasks, NOT_ATTEMPTED)
        if handin.problem:
            return Marks(unmarked, [handin.problem])
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            copy, not_copied = Path(folder) / "course", []
            (copy / "exercises").mkdir(parents=True)
            try:
                with started_kernel(scratch, Path(folder), copy / "exercises", cancelled) as kernel:
                    if exercise.task_files:  # first, so that no student's file can be why the checks don't load
                        not_copied += copy_teachers_files(handin, exercise, copy)
                        load_checks(kernel, exercise, copy / "tasks")
                    not_copied += copy_students_files(handin, student, course, copy)
                    marks = run_cells(kernel, handin.code, exercise, seconds)
            except (OSError, RuntimeError) as error:
                return Marks(unmarked, [f"it could not be run ({error}). Mark it again"])
        if not_copied and re.search("FileNotFound|ModuleNotFound|KeyError", " ".join(marks.problems)):
            marks.problems.append(f"too big to copy, or held back in case it has a key of yours: {few(not_copied)}")
        return marks

    try:
        running = [pool.submit(mark, result.student, exercise) for result, exercise in jobs]
        progress = tqdm(running, unit="notebook", leave=False, disable=None)
        for (result, exercise), job in zip(jobs, progress, strict=True):
            result.marks[exercise] = job.result()
    finally:
        cancelled.set()  # so that Ctrl+C needn't wait for the notebooks that are running
        pool.shutdown(cancel_futures=True)
    return results

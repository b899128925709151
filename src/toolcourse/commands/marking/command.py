"""`toolcourse check`, from start to end."""

import os
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from ...checks.verdict import NOT_ATTEMPTED
from ...errors import SetupError
from . import isolation, report
from .copying import copy_students_files, copy_teachers_files
from .exercises import Exercise, known_exercises
from .kernel import Marks, load_checks, run_cells, started_kernel
from .students import Roll, find_students
from .work import Student


def check(paths: list[Path], course: Path, output: str, seconds: float) -> int:
    """Mark what lies under `paths`. `course` is the teacher's folder, with any exercises and checks of their own."""
    if not seconds > 0:
        raise SetupError("--timeout must be a number of seconds above 0.")
    known = known_exercises(course)
    with tempfile.TemporaryDirectory(prefix="toolcourse-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        roll = find_students(paths, known, scratch)
        _require_checks(roll, course)
        results = Marker(course, known, scratch, seconds).mark_all(roll.students)
    _print_notes(roll, results)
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


def _require_checks(roll: Roll, course: Path) -> None:
    for exercise in (exercise for student in roll.students for exercise in student.work):
        if exercise.lacks_checks:
            path = course / "tasks" / f"{exercise.name}.py"
            raise SetupError(f"Nothing was run, because the checks for {exercise.name} are missing. Restore {path}.")


def _print_notes(roll: Roll, results: list[report.Result]) -> None:
    notes = [f"Passed over: {', '.join(sorted(roll.passed_over))}."] if roll.passed_over else []
    notes += report.left_out_notes(roll.left_out)
    notes += [f"{result.student.name}: {note}" for result in results for note in result.notes()]
    for note in notes:
        print(report.printable(note), file=sys.stderr)


@dataclass
class Marker:
    course: Path
    known: list[Exercise]
    scratch: Path
    seconds: float
    cancelled: threading.Event = field(default_factory=threading.Event)

    def mark_all(self, students: list[Student]) -> list[report.Result]:
        results = [report.Result(student, {}) for student in students]
        jobs = [(result, exercise) for result in results for exercise in result.student.work]
        if not jobs:
            return results
        print(f"Running the code in {len(jobs)} notebook(s), with your permissions.", file=sys.stderr)
        isolation.prepare(self.scratch)
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            running = [pool.submit(self.mark, result.student, exercise) for result, exercise in jobs]
            progress = tqdm(running, unit="notebook", leave=False, disable=None)
            for (result, exercise), job in zip(jobs, progress, strict=True):
                result.marks[exercise] = job.result()
        finally:
            self.cancelled.set()  # so that Ctrl+C needn't wait for the notebooks that are running
            pool.shutdown(cancel_futures=True)
        return results

    def mark(self, student: Student, exercise: Exercise) -> Marks:
        handin, unmarked = student.work[exercise], dict.fromkeys(exercise.tasks, NOT_ATTEMPTED)
        if handin.problem:
            return Marks(unmarked, [handin.problem])
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            copy, not_copied = Path(folder) / "course", []
            (copy / "exercises").mkdir(parents=True)
            try:
                with started_kernel(self.scratch, Path(folder), copy / "exercises", self.cancelled) as kernel:
                    if exercise.task_files:  # first, so that no student's file can be why the checks don't load
                        not_copied += copy_teachers_files(handin, self.course, copy)
                        load_checks(kernel, exercise, copy / "tasks")
                    not_copied += copy_students_files(handin, student, self.known, copy)
                    marks = run_cells(kernel, handin.code, exercise, self.seconds)
            except (OSError, RuntimeError) as error:
                return Marks(unmarked, [f"it could not be run ({error}). Mark it again"])
        if not_copied and marks.problems:
            marks.problems.append(f"there was no room to copy {len(not_copied)} file(s), such as {not_copied[0]}")
        return marks

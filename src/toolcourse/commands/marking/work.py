"""Among one student's files, choose the one notebook that counts for each exercise."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import SetupError
from ..notebooks import FOLDERS
from . import names
from .exercises import Exercise
from .handin import HandIn

COURSE_FOLDERS = {*FOLDERS, "tasks", "my-course"}  # no student is called this


@dataclass(eq=False)
class Student:
    name: str
    full_name: str  # with the path, for when two students have one name
    files: list[HandIn]
    depth: int  # how many parts of a file's path lead to this student
    owners: dict[Path, str] = field(default_factory=dict)  # whose each file of the class is
    work: dict[Exercise, HandIn] = field(default_factory=dict)
    left_out: dict[HandIn, str] = field(default_factory=dict)  # each with the reason

    @property
    def uploads(self) -> dict[HandIn, names.Upload]:
        entries = {handin: handin.file.parts[self.depth - 1] for handin in self.files if self.depth}
        return {handin: upload for handin, entry in entries.items() if (upload := names.upload(entry))}

    @property
    def entries(self) -> str:
        """The student's own folders and loose files, as the teacher sees them."""
        tops = [handin for handin in self.files if len(handin.file.parts) == self.depth + handin.file.is_folder]
        return listed(tops or self.files)


def few(paths: list[Path], most: int = 4) -> str:
    more = f" and {len(paths) - most} more" if len(paths) > most else ""
    return ", ".join(path.as_posix() for path in paths[:most]) + more


def listed(handins: list[HandIn], most: int = 4) -> str:
    return few([handin.file.shown for handin in handins], most)


def choose_work(student: Student, known: list[Exercise]) -> None:
    """Fill in the student's `work` and `left_out`."""
    for exercise in known:
        if copies := [handin for handin in student.files if exercise in handin.exercises]:
            student.work[exercise] = _copy_that_counts(copies)
    for handin in student.files:
        if handin not in student.work.values() and (reason := _why_left_out(handin, student, known)):
            student.left_out[handin] = reason


def _copy_that_counts(copies: list[HandIn]) -> HandIn:
    worked = [copy for copy in copies if copy.is_worked_in]
    readable = [copy for copy in worked if not copy.problem]
    candidates = [copy for copy in readable if not copy.is_scrap] or readable or worked or copies
    best = max(candidates, key=_version)
    best_order, best_rank, best_name = _version(best)
    for copy in candidates:
        order, rank, name = _version(copy)
        is_replaced = 0 < order < best_order or (name == best_name and rank < best_rank)
        if not (is_replaced or copy.untouched or copy.code == best.code):
            raise SetupError(
                f"These are different answers to one exercise: {listed(candidates)}.\n"
                "If they are one student's, move away all but the one that counts. If not, give each student a folder."
            )
    return best


def _version(copy: HandIn) -> tuple[int, float, str]:
    """When a notebook was uploaded, its rank among copies, and the name that it began with."""
    order = max(upload.order if (upload := names.upload(part)) else 0 for part in copy.file.parts)
    name = names.stem(copy.file.parts[-1])
    number = re.search(r"-Copy(\d+)$", name)  # `renew` gives the latest work the highest number
    rank = int(number[1]) if number else 0 if names.COPY.search(name) else math.inf
    return order, rank, names.COPY.sub("", name)


def _why_left_out(handin: HandIn, student: Student, known: list[Exercise]) -> str:
    """Empty for what no one would expect a mark for: folders, lessons, and files that a notebook may need."""
    file = handin.file
    if handin.problem:
        return handin.problem
    if handin.is_shipped_solution:  # worth a word only if it may have been meant as the hand-in
        return "" if any(work.is_worked_in for work in student.work.values()) else "the course's own solutions"
    if handin.untouched and handin.exercises:
        return "untouched, and another copy counts"
    if handin.exercises:
        return f"{student.work[handin.exercises[0]].file.shown.as_posix()} counts in its place"
    if file.is_folder or (student.work and file.shown.parent.name in ("notebooks", "tasks")):
        return ""
    if handin.is_notebook:
        return "not one of the exercises"
    if not student.work or handin.is_document or names.exercise_in(file.shown.name, known):
        return "not a notebook"
    return ""

"""Among one student's files, choose the one notebook that counts for each exercise."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..notebooks import FOLDERS
from . import names
from .exercises import Exercise
from .handin import HandIn

COURSE_FOLDERS = {*FOLDERS, "tasks", "my-course"}  # no student is called this
DOCUMENTS = (".pdf", ".html", ".htm", ".doc", ".docx", ".odt", ".rar", ".7z", ".tar", ".gz", ".tgz")


class Unclear(Exception):
    """The files may be those of several students, or several versions. The text says what to do."""


@dataclass
class Student:
    name: str
    full_name: str  # with the path, for when two students have one name
    files: list[HandIn]
    depth: int  # how many parts of a file's path lead to this student
    owners: dict[Path, str] = field(default_factory=dict)  # whose each file of the class is
    work: dict[Exercise, HandIn] = field(default_factory=dict)
    left_out: dict[HandIn, str] = field(default_factory=dict)  # each with the reason


def listed(handins: list[HandIn], most: int = 4) -> str:
    more = f" and {len(handins) - most} more" if len(handins) > most else ""
    return ", ".join(handin.file.shown.as_posix() for handin in handins[:most]) + more


def choose_work(student: Student, known: list[Exercise]) -> None:
    """Fill in the student's `work` and `left_out`."""
    by_entry, copies = defaultdict(list), defaultdict(list)
    for handin in student.files:
        if handin.exercises:
            by_entry[handin.file.parts[: student.depth]].append(handin)
        for exercise in handin.exercises:
            copies[exercise].append(handin)
    for entry, handins in by_entry.items():
        upload = names.upload(entry[-1], known) if entry else None
        if not (upload and upload.certain):
            _require_one_student(handins, student, known)
    for exercise in sorted(copies, key=known.index):
        student.work[exercise] = _copy_that_counts(copies[exercise], student, known)
    for handin in student.files:
        if handin not in student.work.values() and (reason := _why_left_out(handin, student, known)):
            student.left_out[handin] = reason


def _require_one_student(handins: list[HandIn], student: Student, known: list[Exercise]) -> None:
    """A student's work lies in one folder and bears one name. Anything else could be a group of students."""
    places: dict[tuple[str, ...], list[HandIn]] = defaultdict(list)
    signed = {}
    for handin in handins:
        places[tuple(name for name in handin.file.parts[:-1] if name not in COURSE_FOLDERS)].append(handin)
        upload = names.upload(handin.file.parts[-1], known)
        if name := upload.student if upload else names.signature(handin.file.parts[-1], known):
            signed[name] = handin

    def work_in(place: tuple[str, ...]) -> set[tuple[str, ...]]:
        return {handin.code for handin in places[place] if handin.is_worked_in}

    main = max(places, key=lambda place: (len(work_in(place)), len(place)))
    for place in places:
        is_above_or_below = place[: len(main)] == main[: len(place)]
        if not (is_above_or_below and work_in(place) <= work_in(main)):
            raise Unclear(
                f"{student.full_name} has exercises in several folders: {listed([found[0] for found in places.values()])}.\n"
                "If it is one student's, keep the work in one folder. If it holds several students, add it to the command as a path."
            )
    if len(signed) > 1:
        raise Unclear(
            f"{student.full_name} holds notebooks with different names on them: {listed(list(signed.values()))}.\n"
            "If it is one student's, give them the exercises' own names. If not, make a folder for each student."
        )


def _copy_that_counts(copies: list[HandIn], student: Student, known: list[Exercise]) -> HandIn:
    worked = [copy for copy in copies if copy.is_worked_in]
    readable = [copy for copy in worked if not copy.problem]
    candidates = [copy for copy in readable if not copy.is_scrap] or readable or worked or copies
    versions = {copy: _version(copy, student, known) for copy in candidates}
    best = max(candidates, key=lambda copy: versions[copy][1])
    name, rank = versions[best]
    for copy, (its_name, its_rank) in versions.items():
        if not (copy.untouched or copy.code == best.code or (its_name == name and its_rank < rank)):
            raise Unclear(
                f"{student.full_name} has different answers to one exercise: {listed(candidates)}.\n"
                "If they are one student's, move away all but the one that counts. If not, make a folder for each student."
            )
    return best


def _version(copy: HandIn, student: Student, known: list[Exercise]) -> tuple[str, tuple[object, ...]]:
    """The name that a notebook began with, and its rank: a later upload is higher, and an original above its copy."""
    upload = names.upload(copy.file.parts[student.depth - 1], known) if student.depth else None
    is_the_upload = len(copy.file.parts) == student.depth
    name = names.stem(upload.file if upload and is_the_upload else copy.file.parts[-1])
    original = names.COPY.sub("", name)
    return original, (upload.order if upload else ("", 0), name == original)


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
        return f"{student.work[handin.exercises[0]].file.shown.name} counts in its place"
    if file.is_folder or (student.work and file.shown.parent.name in ("notebooks", "tasks")):
        return ""
    if handin.is_notebook:
        return "not one of the exercises"
    if not student.work or file.shown.suffix.lower() in DOCUMENTS or names.exercise_in(file.shown.name, known):
        return "not a notebook"
    return ""

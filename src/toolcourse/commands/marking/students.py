"""Decide whose each file is. docs/teaching.md states the rule; what it doesn't settle stops the command."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import SetupError
from ..notebooks import FOLDERS
from . import doubts, names
from .exercises import Exercise
from .files import Listing, is_zip
from .handin import HandIn, look_into
from .work import COURSE_FOLDERS, Student, choose_work, listed

DATA = ("", ".csv", ".tsv", ".xls", ".xlsx", ".json", ".yml", ".yaml", ".toml", ".env", ".example")


@dataclass
class Roll:
    known: list[Exercise]
    passed_over: dict[str, set[Path]]
    students: list[Student] = field(default_factory=list)
    left_out: dict[HandIn, str] = field(default_factory=dict)  # files that are nobody's, each with the reason
    unclear: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Place:
    path: Path  # a folder whose entries are being shared out
    label: str  # the given folder's name, if several were given
    is_class: bool  # another given path lies in it
    way: tuple[str, ...] = ()  # from the given folder down to this one

    def long_name(self, student: str = "") -> str:
        return "/".join(dict.fromkeys(filter(None, (self.label, *self.way, student)))) or _folder_name(self.path)


def find_students(paths: list[Path], known: list[Exercise], scratch: Path) -> Roll:
    """Give every file to one student or leave it out by name. Runs nothing."""
    listing = Listing(scratch, given={path.resolve() for path in paths})
    roll, folders = Roll(known, listing.passed_over), _folders(paths)
    for folder, chosen in folders.items():
        files = [file for path in chosen for file in listing.under(path, path, (path.name,))]
        handins = [look_into(file, known) for file in files or listing.under(folder, folder, ())]
        label = _folder_name(folder) if len(folders) > 1 and not chosen else ""
        is_class = not chosen and any(folder.resolve() in path.parents for path in listing.given)
        _sort_out(handins, Place(folder, label, is_class), roll)
    if roll.unclear:
        raise SetupError("\n\n".join(["Nothing was run, because it is not clear whose work is whose.", *roll.unclear]))
    uses = Counter(student.name for student in roll.students)
    for student in roll.students:
        if uses[student.name] > 1:
            student.name = student.full_name
    return roll


def _folders(paths: list[Path]) -> dict[Path, list[Path]]:
    """Each folder to look in, with the entries that were named in it. With none named, all of them count."""
    given = {path.resolve(): path for path in paths}
    folders: dict[Path, list[Path]] = {}
    for path in given.values():
        if not path.exists():
            raise SetupError(f"There is no {path}. Check the path.")
        upload = names.upload(path.stem if is_zip(path) else path.name)
        if (path.is_dir() or is_zip(path)) and not (upload and (upload.certain or len(given) > 1)):
            folders[path] = []
        else:
            folders.setdefault(path.parent, []).append(path)
    return folders


def _sort_out(handins: list[HandIn], place: Place, roll: Roll) -> None:
    owned = _by_owner(handins, place, roll.known)
    nobodys = owned.pop("", [])
    named_work = [handin for files in owned.values() for handin in files if handin.is_work]
    unnamed_work = [handin for handin in nobodys if handin.is_worked_in]
    has_others = any(handin.exercises for handin in named_work) if unnamed_work else named_work or place.is_class
    if not has_others:
        _enrol(Student(place.long_name(), place.path.as_posix(), handins, len(place.way)), roll)
    elif unnamed_work:
        roll.unclear.append(
            f"Nothing says whose this is: {listed(unnamed_work)}. Beside it is other work: {listed(named_work)}.\n"
            "For a class, put it in a folder with its student's name. For one learner, put @ before the folder's name."
        )
    else:
        for handin in nobodys:
            if handin.problem or not handin.file.is_folder:
                roll.left_out[handin] = handin.problem or "no student's exercise"
        _enrol_class(owned, place, roll)


def _enrol_class(owned: dict[str, list[HandIn]], place: Place, roll: Roll) -> None:
    with_work = [name for name, files in owned.items() if any(handin.is_work for handin in files)]
    owners = {handin.file.path: name for name in with_work for handin in owned[name]}
    depth, students = len(place.way), []
    for name, files in sorted(owned.items()):
        is_one_folder = all(handin.file.parts[depth:-1][:1] == (name,) for handin in files)
        if with_work == [name] and is_one_folder and not place.is_class:  # it may be a student's, or hold the class
            _sort_out(files, replace(place, path=place.path / name, way=(*place.way, name)), roll)
            continue
        shown = place.long_name(name) if place.label or len(owned) == 1 else name
        students.append(Student(shown, (place.path / name).as_posix(), files, depth + 1, owners))
        _enrol(students[-1], roll)
    for find_doubts in (doubts.split_students, doubts.joined_students, doubts.not_from_canvas):
        roll.unclear += find_doubts(students, roll.known)


def _enrol(student: Student, roll: Roll) -> None:
    try:
        student.name += doubts.name_inside(student, roll.known)
        choose_work(student, roll.known)
    except SetupError as doubt:
        roll.unclear.append(str(doubt))
    roll.students.append(student)


def _by_owner(handins: list[HandIn], place: Place, known: list[Exercise]) -> dict[str, list[HandIn]]:
    """The files by the student that their entry in this folder names. Those of no student are under ""."""
    depth, held = len(place.way), {exercise for handin in handins for exercise in handin.exercises}
    inside = [handin for handin in handins if len(handin.file.parts) > depth + 1]
    entries = {names.stem(handin.file.parts[depth]) for handin in handins}
    is_course = {"notebooks", "exercises"} <= entries  # then only work makes a student
    is_learners = place.path.resolve().name == "exercises" and any(exercise.name in entries for exercise in held)
    source = "\n".join(cell for handin in handins for cell in handin.code)
    imported = set(re.findall(r"^\s*(?:import|from) (\w+)", source, re.MULTILINE))
    opened = _files_named_in(source)

    students = {handin.file.parts[depth] for handin in inside if handin.is_work} - COURSE_FOLDERS
    if not is_course:  # a folder with no exercise is a student's if it lies among students' folders, or has a document
        others = [handin.file.parts[depth:] for handin in inside if students or handin.is_document]
        students |= {way[0] for way in others if names.signature(way[0] + "/" + names.stem(way[-1]), known, held)}

    spellings: dict[tuple[str, ...], str] = {}  # so that Ana_03 and ana_04 go together
    owned: dict[str, list[HandIn]] = defaultdict(list)
    for handin in sorted(handins, key=lambda handin: not handin.is_work):
        entry = handin.file.parts[depth]
        if upload := names.upload(entry):
            name = upload.student
        elif len(handin.file.parts) > depth + 1 or is_learners:
            name = entry if entry in students and entry not in COURSE_FOLDERS else ""
        else:
            name = names.signature(names.stem(entry), known, handin.exercises or held)
            if not handin.is_work:
                is_shared = Path(entry).suffix.lower() in DATA or names.stem(entry) in imported or entry in opened
                authors = [other for other in owned if other and entry.startswith(f"{other}_")]  # as in ana_tools.py
                if is_shared or is_course or (authors and not handin.is_document):
                    name = max(authors, key=len, default="")
            name = spellings.setdefault(names.words(name), name)
        owned[name].append(handin)
    return dict(owned)


def _files_named_in(source: str) -> set[str]:
    """The names that code opens or runs. A mention in a comment is not a use."""
    code = re.sub(r"(?m)(^|\s)#.*", "", source)
    return {*re.findall(r"""([^"'/\\\n]+)(?=["'])""", code), *re.findall(r"%run (\S+)", code)}


def _folder_name(given: Path) -> str:
    folder = given.resolve()
    if folder.name in FOLDERS:
        folder = folder.parent
    return folder.stem if is_zip(folder) else folder.name

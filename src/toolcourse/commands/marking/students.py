"""Decide whose each file is. docs/teaching.md states the rule; what it doesn't settle stops the command."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import SetupError
from ..notebooks import FOLDERS
from . import names
from .exercises import Exercise
from .files import Listing, is_zip
from .handin import HandIn, look_into
from .work import COURSE_FOLDERS, Student, Unclear, choose_work, listed


@dataclass
class Roll:
    known: list[Exercise]
    students: list[Student] = field(default_factory=list)
    left_out: dict[HandIn, str] = field(default_factory=dict)  # files that are nobody's, each with the reason
    passed_over: set[str] = field(default_factory=set)
    unclear: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Place:
    """A folder whose entries are being shared out."""

    given: Path
    label: str  # the given folder's name, if several were given
    way: tuple[str, ...] = ()  # from the given folder down to this one

    @property
    def path(self) -> Path:
        return self.given.joinpath(*self.way)

    def long_name(self, student: str = "") -> str:
        return "/".join(dict.fromkeys(filter(None, (self.label, *self.way, student)))) or _folder_name(self.given)


def find_students(paths: list[Path], known: list[Exercise], scratch: Path) -> Roll:
    """Give every file to one student or leave it out by name. Runs nothing."""
    listing = Listing(scratch, given={path.resolve() for path in paths})
    roll = Roll(known, passed_over=listing.passed_over)
    folders = _folders(paths, known)
    for folder, chosen in folders.items():
        if chosen:
            files = [file for path in chosen for file in listing.under(path, path, (path.name,))]
        else:
            files = list(listing.under(folder, folder, ()))
        handins = [look_into(file, known) for file in files]
        label = _folder_name(folder) if len(folders) > 1 and not chosen else ""
        _sort_out(handins, Place(folder, label), roll)
    if roll.unclear:
        raise SetupError("\n\n".join(["Nothing was run, because it is not clear whose work is whose.", *roll.unclear]))
    uses = Counter(student.name for student in roll.students)
    for student in roll.students:
        if uses[student.name] > 1:
            student.name = student.full_name
    return roll


def _folders(paths: list[Path], known: list[Exercise]) -> dict[Path, list[Path]]:
    """Each folder to look in, with the entries that were named in it. With none named, all of them count."""
    given = {path.resolve(): path for path in paths}
    folders: dict[Path, list[Path]] = {}
    for path in given.values():
        if not path.exists():
            raise SetupError(f"There is no {path}. Check the path.")
        one_upload_of_many = len(given) > 1 and names.upload(path.name, known)
        if (path.is_dir() or is_zip(path)) and not one_upload_of_many:
            folders[path] = []
        else:
            folders.setdefault(path.parent, []).append(path)
    return folders


def _sort_out(handins: list[HandIn], place: Place, roll: Roll) -> None:
    depth, folder = len(place.way), place.path
    owned = _by_owner(handins, depth, folder.resolve().name, roll.known)
    nobodys = owned.pop("", [])
    named_work = [handin for files in owned.values() for handin in files if handin.is_work]
    unnamed_work = [handin for handin in nobodys if handin.is_worked_in]
    renamed = [handin for handin in named_work if _is_renamed(handin, depth, roll.known)]

    if unnamed_work:
        is_one_learner = not any(handin.exercises for handin in named_work)
    else:
        is_one_learner = not named_work or (len(owned) == 1 and named_work == renamed)

    if is_one_learner:
        _enrol(Student(place.long_name(), folder.as_posix(), handins, depth), roll)
    elif unnamed_work:
        roll.unclear.append(
            f"Nothing says whose this is: {listed(unnamed_work)}. Beside it is other work: {listed(named_work)}.\n"
            "For a class, put it in a folder with its student's name. "
            "For one learner, keep the work in a folder named exercises, with no folder of copies inside, and give that."
        )
    elif len({handin.exercises for handin in renamed if handin.exercises}) > 1:
        roll.unclear.append(
            f"These are different exercises, from one student or from several: {listed(renamed)}.\n"
            "For a class, make a folder for each student. For one learner, put them in a folder named exercises."
        )
    else:
        for handin in nobodys:
            if handin.problem or not handin.file.is_folder:
                roll.left_out[handin] = handin.problem or "no student's exercise"
        _enrol_class(owned, place, roll)


def _enrol_class(owned: dict[str, list[HandIn]], place: Place, roll: Roll) -> None:
    if inner := _wrapper(owned, len(place.way), roll.known):
        [files] = owned.values()
        _sort_out(files, replace(place, way=(*place.way, inner)), roll)
        return
    owners = {handin.file.path: name for name, files in owned.items() for handin in files}
    for name, files in sorted(owned.items()):
        shown = place.long_name(name) if place.label or len(owned) == 1 else name
        _enrol(Student(shown, (place.path / name).as_posix(), files, len(place.way) + 1, owners), roll)


def _enrol(student: Student, roll: Roll) -> None:
    try:
        choose_work(student, roll.known)
    except Unclear as doubt:
        roll.unclear.append(str(doubt))
    roll.students.append(student)


def _by_owner(handins: list[HandIn], depth: int, folder_name: str, known: list[Exercise]) -> dict[str, list[HandIn]]:
    """The files by the student that their entry in this folder names. Those of no student are under ""."""
    folders = {handin.file.parts[depth] for handin in handins if not _is_loose(handin, depth)}
    with_work = {handin.file.parts[depth] for handin in handins if handin.is_work} & folders - COURSE_FOLDERS
    # Among students' folders, an empty one is a student who handed in nothing. In a copy of the course, it isn't.
    student_folders = folders - COURSE_FOLDERS if with_work and not {"notebooks", "exercises"} <= folders else with_work

    def owner(handin: HandIn) -> str:
        entry = handin.file.parts[depth]
        if upload := names.upload(entry, known):
            return upload.student
        if not _is_loose(handin, depth):
            return entry if entry in student_folders else ""
        if folder_name == "exercises":
            return ""
        if _is_renamed(handin, depth, known):
            return names.COPY.sub("", names.stem(entry))
        return names.signature(entry, known) or ""

    owners = {handin: owner(handin) for handin in handins}
    students = sorted(set(owners.values()) - {""}, key=len, reverse=True)
    owned = defaultdict(list)
    for handin, name in owners.items():
        if not name and _is_loose(handin, depth) and not handin.is_work:  # such as ana_helper.py
            name = next((student for student in students if handin.file.parts[depth].startswith(f"{student}_")), "")
        owned[name].append(handin)
    return dict(owned)


def _is_loose(handin: HandIn, depth: int) -> bool:
    return len(handin.file.parts) == depth + 1


def _is_renamed(handin: HandIn, depth: int, known: list[Exercise]) -> bool:
    """Whether this is a loose notebook whose name is all the student's own."""
    name = handin.file.parts[-1]
    is_loose_notebook = _is_loose(handin, depth) and handin.is_notebook and handin.is_work
    return is_loose_notebook and names.signature(name, known) is None and not names.upload(name, known)


def _wrapper(owned: dict[str, list[HandIn]], depth: int, known: list[Exercise]) -> str | None:
    """The one folder that holds everything, if there is one. It may be a student's, or hold the whole class."""
    handins = [handin for files in owned.values() for handin in files]
    entry = handins[0].file.parts[depth]
    if any(_is_loose(handin, depth) or handin.file.parts[depth] != entry for handin in handins):
        return None
    upload = names.upload(entry, known)
    return None if upload and upload.certain else entry


def _folder_name(given: Path) -> str:
    folder = given.resolve()
    if folder.name in FOLDERS:
        folder = folder.parent
    return folder.stem if is_zip(folder) else folder.name

"""Find the rows that could be several students, and the students who could have several rows."""

from itertools import combinations

from ...errors import SetupError
from . import names
from .exercises import Exercise
from .handin import HandIn
from .work import COURSE_FOLDERS, Student, listed

WAY_ON = "Put each student's files in one folder, with @ before its name, such as @ana."


def name_inside(student: Student, known: list[Exercise]) -> str:
    """The one further name that a folder's work bears, such as "/cy" for late/cy.ipynb. Two could be two students."""
    signed = {handin: _names_on(handin, student, known) for handin in student.files if handin.exercises}
    if not signed or any(upload.certain for upload in student.uploads.values()):
        return ""
    main = max(signed, key=lambda handin: len(signed[handin]))
    for handin in student.files:  # as in late/, with cy.ipynb and dee.pdf
        is_extra = (handin.is_document or handin.is_notebook) and not handin.in_course_folder
        if is_extra and len(found := _names_on(handin, student, known)) == len(signed[main]):
            signed[handin] = found
    for handin, found in signed.items():
        is_spare = handin.untouched or (handin.in_course_folder and main.in_course_folder)
        expected = signed[main][: len(found)] if is_spare else signed[main]
        if list(map(names.words, found)) != list(map(names.words, expected)):
            raise SetupError(
                f"{student.entries} may hold several students' work: {listed([main, handin])}.\n"
                "If it does, add the folder that holds them all to the command, as a further path. If it is one "
                "student's, put @ before its name. If you keep a folder for each exercise, make one for each student instead."
            )
    return "".join(f"/{name}" for name in signed[main])


def _names_on(handin: HandIn, student: Student, known: list[Exercise]) -> list[str]:
    """The names on the way from the student's folder down to this file."""
    *folders, file = handin.file.parts[student.depth :] or [""]
    is_lesson = handin.is_scrap and handin.in_course_folder
    found: list[str] = []
    for part in (*folders, "" if is_lesson else names.stem(file)):
        if (upload := names.upload(part)) and upload.certain:
            return [*found, upload.student]
        name = names.signature(part, known, handin.exercises, besides=" ".join([student.name, *found]))
        if name and part not in COURSE_FOLDERS:
            found.append(name)
    return found


def split_students(students: list[Student], known: list[Exercise]) -> list[str]:
    """A doubt for each typed name that is part of another, as with ana and ana (1)."""
    plain = {}
    for student in students:
        name, numbers = names.DOWNLOAD_NUMBER.subn("", student.name)
        words = names.words(names.signature(name, known, student.work) or name)
        plain[student] = " ".join(["", *words, *"#" * numbers, ""])  # the spaces keep ana from matching anabel
    typed = {student for student in students if not student.uploads}
    return [
        f"These may be one student's, or two students': {one.entries}, {other.entries}.\n{WAY_ON}"
        for one, other in combinations(students, 2)
        if (one in typed and plain[one] in plain[other]) or (other in typed and plain[other] in plain[one])
    ]


def joined_students(students: list[Student], known: list[Exercise]) -> list[str]:
    """A doubt for loose files that share a name only once a word is dropped, as with Tom New and Tom Old."""
    found = []
    for student in (student for student in students if not student.uploads):
        loose = [handin for handin in student.files if handin.is_work and len(handin.file.parts) == student.depth]
        name = student.name.rpartition("/")[2]
        if len({names.as_typed(names.stem(handin.file.parts[-1]), name, known) for handin in loose}) > 1:
            found.append(f"These may be one student's, or two students': {listed(loose)}.\n{WAY_ON}")
    return found


def not_from_canvas(students: list[Student], known: list[Exercise]) -> list[str]:
    """A doubt for names such as cs_101_4711_ana and cs_101_4712_ben, whose first part is the course and no student."""
    first_parts = {student.name.rpartition("_")[0].lower() for student in students if student.uploads}
    found = []
    for student in students:
        uploads = {upload for handin, upload in student.uploads.items() if handin.exercises}
        files = [upload.file for upload in uploads if not upload.certain]
        is_repeated = len(set(files)) < len(files)  # Canvas numbers a file name that was uploaded before
        signed = {names.words(names.signature(names.stem(file), known, student.work)) for file in files}
        others = [name for name in signed if not all(word.isdecimal() or word in student.name for word in name)]
        if is_repeated or len(others) > 1 or (len(files) > 1 and len(first_parts) == 1):
            found.append(f"These may be one student's from Canvas, or a group's: {student.entries}.\n{WAY_ON}")
    return found

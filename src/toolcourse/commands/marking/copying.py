"""Copy what a notebook may need into its scratch folder, so that it runs as it did for the student."""

import os
import re
import shutil
from collections import deque
from pathlib import Path

from ..notebooks import FOLDERS
from . import names
from .exercises import Exercise
from .files import is_clutter
from .handin import HandIn
from .work import COURSE_FOLDERS, Student

MAX_FILES = 2_000
MAX_BYTES = 200_000_000
KEY_FILE = re.compile(r"(^|[._-])env(rc)?($|[._-](?!py$))", re.IGNORECASE)
KEY = re.compile(rb"""(?i)\bsk-[\w-]{16}|(api.?key|token|secret|password)["'\] ]*[=:]["' ]*[\w-]{0,99}\d[\w-]{8}""")
SHARED = ("tasks", "exercises", "notebooks", "data")


def copy_teachers_files(handin: HandIn, exercise: Exercise, target: Path) -> list[Path]:
    """Put what goes with a teacher's own exercise into `target`. Returns what was not copied."""
    course = exercise.task_files[0].parents[1]  # it may be the clone, while the command acts on a working copy
    return _copy([(course / name, target / name) for name in SHARED], handin, target, list(exercise.task_files))


def copy_students_files(handin: HandIn, student: Student, course: Path, target: Path) -> list[Path]:
    """Put the notebook's own folder into `target` as exercises/. Returns what was not copied."""
    folder, way = handin.file.path.absolute().parent, handin.file.shown.parent.parents
    pairs = [(path, target / "exercises" / name) for path, name in _neighbours(handin, student)]
    if folder.name in FOLDERS or len(handin.file.parts) > student.depth + 1:  # the folder above is the student's too
        named = set(re.findall(r"[\w-]+", "\n".join(handin.code))) - {"exercises", "tasks"}
        pairs += [(path, target / path.name) for path in sorted(folder.parent.iterdir()) if path.stem in named]
    files = sorted((other.file for other in student.files), key=lambda file: len(file.parts))  # the nearest .env wins
    pairs += [(file.path, target / ".env") for file in files if file.parts[-1] == ".env" and file.shown.parent in way]
    return _copy(pairs, handin, target, [file.path for file in files if not _is_teachers(file.path, course)])


def _is_teachers(path: Path, course: Path) -> bool:
    """A notebook may be marked where the teacher works. What lies there is not the student's for that."""
    folder, course = path.resolve().parent, course.resolve()
    is_in_course = any(folder.is_relative_to(course / name) for name in (*SHARED, *COURSE_FOLDERS))
    return is_in_course or course.is_relative_to(folder) or Path.cwd().is_relative_to(folder)


def _neighbours(handin: HandIn, student: Student) -> list[tuple[Path, str]]:
    """What lies beside the notebook and is no other student's, under the names that the student gave it."""
    owner, found = student.owners.get(handin.file.path), []
    prefix = f"{owner}_" if owner and len(handin.file.parts) == student.depth else ""
    for path in handin.file.path.parent.iterdir():
        upload = names.upload(path.name)
        if upload and upload.student == owner and upload.file:
            name = upload.file if upload.certain else re.sub(r"-\d\d?(?=\.\w+$)", "", upload.file)  # Canvas adds -1
            found.append((upload.order + 1, path, name))
        elif student.owners.get(path, owner) == owner:
            found.append((0, path, path.name.removeprefix(prefix)))
    return [(path, name) for _, path, name in sorted(found)]  # a later upload replaces an earlier one


def _may_hold_key(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(KEY_FILE.search(path.name) or KEY.search(file.read(100_000)))


def _copy(pairs: list[tuple[Path, Path]], handin: HandIn, root: Path, cleared: list[Path]) -> list[Path]:
    """Copy the nearest files first. Only the `cleared` may hold a key, and a notebook only goes if the code names it."""
    waiting, source, own = deque(pairs), "\n".join(handin.code), {path.resolve() for path in cleared}
    files_left, bytes_left, not_copied = MAX_FILES, MAX_BYTES, []
    while waiting and files_left:
        path, target = waiting.popleft()
        is_unused_notebook = path.suffix == ".ipynb" and path.stem not in source
        if is_unused_notebook or is_clutter(path) or path.is_symlink() or not os.access(path, os.R_OK):
            continue
        files_left -= 1
        if path.is_dir() and not root.is_relative_to(path.resolve()) and not target.is_file():
            target.mkdir(exist_ok=True)
            waiting.extend((child, target / child.name) for child in sorted(path.iterdir()))
        elif path.is_file() and not target.is_dir():
            if path.stat().st_size > bytes_left or (path.resolve() not in own and _may_hold_key(path)):
                not_copied.append(path)
                continue
            bytes_left -= path.stat().st_size
            shutil.copyfile(path, target)
    return [Path(path.parent.name, path.name) for path in not_copied + [path for path, _ in waiting]]

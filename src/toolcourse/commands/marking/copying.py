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
from .work import Student

MAX_FILES = 2_000
MAX_BYTES = 200_000_000


def copy_teachers_files(handin: HandIn, course: Path, target: Path) -> list[str]:
    """Put what goes with a teacher's own exercise into `target`. Returns the names of what didn't fit."""
    folders = [(course / name, target / name) for name in ("tasks", "exercises", "notebooks", "data")]
    return _copy(folders, "\n".join(handin.code), target)


def copy_students_files(handin: HandIn, student: Student, known: list[Exercise], target: Path) -> list[str]:
    """Put the notebook's own folder into `target` as exercises/. Returns the names of what didn't fit."""
    source, folder = "\n".join(handin.code), handin.file.path.absolute().parent
    pairs = [(path, target / "exercises" / name) for path, name in _neighbours(handin, student, known)]
    if folder.name in FOLDERS or len(handin.file.parts) > student.depth + 1:  # the folder above is the student's too
        named = set(re.findall(r"[\w-]+", source)) - {"exercises", "tasks"}
        pairs += [(path, target / path.name) for path in sorted(folder.parent.iterdir()) if path.stem in named]
    return _copy(pairs, source, target)


def _neighbours(handin: HandIn, student: Student, known: list[Exercise]) -> list[tuple[Path, str]]:
    """What lies beside the notebook and is no other student's, under the names that the student gave it."""
    owner = student.owners.get(handin.file.path)
    uploads, others = [], []
    for path in sorted(handin.file.path.parent.iterdir()):
        if student.owners.get(path, owner) != owner:
            continue
        upload = names.upload(path.name, known)
        if owner and upload and upload.student == owner and upload.file:
            uploads.append((upload.order, path, upload.file))
        elif owner and len(handin.file.parts) == student.depth:
            others.append((path, path.name.removeprefix(f"{owner}_")))
        else:
            others.append((path, path.name))
    return others + [(path, name) for _, path, name in sorted(uploads)]  # a later upload replaces an earlier one


def _copy(pairs: list[tuple[Path, Path]], source: str, root: Path) -> list[str]:
    """Copy the nearest files first. Other notebooks are copied only if the code names them."""
    waiting, too_much = deque(pairs), []
    files_left, bytes_left = MAX_FILES, MAX_BYTES
    while waiting and files_left:
        path, target = waiting.popleft()
        is_unused_notebook = path.suffix == ".ipynb" and path.stem not in source
        if is_unused_notebook or is_clutter(path) or path.is_symlink() or not os.access(path, os.R_OK):
            continue
        files_left -= 1
        if path.is_dir() and not root.is_relative_to(path.resolve()) and not target.is_file():
            target.mkdir(exist_ok=True)
            waiting.extend((child, target / child.name) for child in sorted(path.iterdir()))
        elif path.is_file() and path.stat().st_size > bytes_left:
            too_much.append(path.name)
        elif path.is_file() and not target.is_dir():
            bytes_left -= path.stat().st_size
            shutil.copyfile(path, target)
    return too_much + [path.name for path, _ in waiting]

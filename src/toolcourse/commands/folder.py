"""Which folder a command works in. docs/reference.md states the rule."""

import sys
from pathlib import Path

from ..errors import SetupError
from .notebooks import shipped_course

WORKING_COPY = "my-course"
MEMORY = ".toolcourse"  # what a working copy keeps about itself
NOTICE = "UPDATES.md"


def chosen_folder(given: Path | None) -> Path:
    """`given` is the value of --course, by which start.py names its working copy."""
    if given:
        if not given.is_dir():
            raise SetupError(f"There is no folder {given}. Check the path after --course.")
        return given.resolve()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if _is_course(folder):
            return folder
        if folder == here and _is_course(here / WORKING_COPY):
            return here / WORKING_COPY
    return here


def _is_course(folder: Path) -> bool:
    """notebooks/ alone is not enough, since many a home folder has one."""
    return (folder / "notebooks").is_dir() and any((folder / name).is_dir() for name in ("exercises", "solutions"))


def is_working_copy(folder: Path) -> bool:
    """One made before 3.0 is known only by its name, until its next start."""
    return (folder / MEMORY).is_dir() or (folder.name == WORKING_COPY and folder != shipped_course())


def default_copy() -> Path:
    """Where `lab` and `init` keep the working copy if they are not told."""
    folder = chosen_folder(None)
    return folder if is_working_copy(folder) else folder / WORKING_COPY


def announce(folder: Path) -> None:
    print(f"Course folder: {folder}", file=sys.stderr)


def point_out_originals(paths: list[Path], folder: Path) -> None:
    """The clone and the copy have the same names inside, so a path typed in the clone may not be the one meant."""
    clone = shipped_course().resolve()
    for path in paths:
        if (
            is_working_copy(folder)
            and path.resolve().is_relative_to(clone)
            and not path.resolve().is_relative_to(folder)
        ):
            twin = folder / path.resolve().relative_to(clone)
            if twin != folder and twin.exists():
                print(f"{path} is the course's original. Your copy of it is {twin}.", file=sys.stderr)

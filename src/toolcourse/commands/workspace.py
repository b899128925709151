"""`toolcourse init`, `lab`, `renew` and `new`: make working files, and never lose anyone's work."""

import itertools
import os
import re
import shlex
import sys
from pathlib import Path

lazy from jupyterlab.labapp import LabApp

from ..errors import SetupError
from . import terminal, versions
from .folder import NOTICE, is_working_copy
from .notebooks import shipped_course
from .notice import write_notice
from .updating import REPLACED, Changes, fresh_copy, remember, update, write_whole

DATA = Path(__file__).parents[1] / "data"
FIRST_LESSON = "notebooks/00_start_here.ipynb"


def init(folder: Path) -> int:
    bring_up_to_date(folder)
    return 0


def bring_up_to_date(folder: Path) -> str:
    """Returns the page that the learner should see first."""
    if folder == shipped_course().resolve():
        print("This folder holds the course's originals, so no copy was made.")
        return FIRST_LESSON
    if folder.is_file():
        raise SetupError(f"{folder} is a file. Name a folder for the working copy.")
    changes, has_news = update(folder), False
    try:
        if not os.path.lexists(folder / ".gitignore"):
            write_whole(
                folder / ".gitignore",
                f".env\n.env.*\n.*.lock\n.ipynb_checkpoints/\n{REPLACED.as_posix()}/\n".encode(),
            )
        has_news = write_notice(folder, changes.behind)
    except OSError as error:
        changes.failed.append(f"Nothing can be written in {folder}: {error.strerror}.")
    _report(changes, folder)
    return NOTICE if has_news else FIRST_LESSON


def _report(changes: Changes, folder: Path) -> None:
    print(f"{len(changes.added)} files added, {len(changes.replaced)} updated.")
    for name in changes.removed:
        print(f"{name} is no longer part of the course.")
    for name in changes.outlived:
        print(f"{name} holds your work and was kept, but the course has renamed or removed it.")
    if changes.replaced or changes.removed:
        print(f"You had not worked in the old files. They are now in {REPLACED}.")
    if changes.behind:
        print("These were kept as you left them, but have a newer version:", *changes.behind, sep="\n  ")
        command = "python start.py" if (folder.parent / "start.py").is_file() else f'toolcourse --course "{folder}"'
        print(f"`{command} renew FILE` gets the new one, and keeps yours beside it.")
    for failure in changes.failed:
        print(failure, file=sys.stderr)


def lab(folder: Path, jupyter_options: list[str]) -> int:
    first_page = bring_up_to_date(folder)
    sys.stdout.flush()
    os.environ.update(terminal.environment(folder))
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder}",
            f"--ServerApp.terminado_settings=shell_command={shlex.join(terminal.shell_command())}",
            f"--LabApp.default_url=/lab/tree/{first_page}",
            f"--LabApp.app_settings_dir={DATA / 'lab'}",
            "--ServerApp.contents_manager_class=toolcourse.widgets.saved.Contents",
            *jupyter_options,
        ]
    )
    return 0


def renew(files: list[Path], folder: Path) -> int:
    """Take the course's version of each file, and keep the learner's beside it."""
    if not is_working_copy(folder):
        raise SetupError(f"{folder} is not a working copy. Run this in one, or name one with --course.")
    originals = versions.originals()
    for name in [_name_in_course(file, folder, originals) for file in files]:
        path, latest = folder / name, versions.fingerprint_of(originals[name])
        if not latest:
            continue  # a corrupt original is reported below
        if versions.fingerprint_of(path) == latest:
            print(f"{name} is the course's latest version already.")
            continue
        content = fresh_copy(originals[name])
        if os.path.lexists(path):
            # JupyterLab's own way to name a copy. `check` knows it, and marks that one until the new one has work.
            copies = (path.with_stem(f"{path.stem}-Copy{number}") for number in itertools.count(1))
            kept = path.rename(next(copy for copy in copies if not os.path.lexists(copy)))
            print(f"Your {name} is now {kept.name}. Copy across what you want to keep.")
        write_whole(path, content)
        remember(folder, {name: latest})
        print(f"{name} is the course's latest version.")
    return init(folder)


def _name_in_course(file: Path, folder: Path, originals: dict[str, Path]) -> str:
    """`file` is a path to the learner's file, or its name as `init` lists it."""
    typed = file.parent.resolve() / file.name  # the file itself may be a link
    name = (typed.relative_to(folder) if typed.is_relative_to(folder) else file).as_posix()
    for candidate in (name, file.as_posix()):
        if candidate in originals:
            return candidate
    raise SetupError(f"The course has no file {name}. Name one such as exercises/03_httpxx.ipynb.")


def new(name: str, folder: Path) -> int:
    """Start a lesson of one's own from the template."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name, re.ASCII):
        raise SetupError("Name the lesson with letters, digits, _ and -, such as 20_library.")
    files = {
        path: folder / path.parent.name / (name + path.suffix) for path in sorted(DATA.glob("template/*/my_lesson.*"))
    }
    if taken := [target for target in files.values() if os.path.lexists(target)]:
        raise SetupError(f"{taken[0]} already exists, so nothing was written. Choose another name.")
    for path, target in files.items():
        target.parent.mkdir(exist_ok=True)
        target.write_text(path.read_text(encoding="utf-8").replace("my_lesson", name), encoding="utf-8", newline="\n")
        print(f"Wrote {target.relative_to(folder)}")
    print("Edit them, then run `toolcourse refresh` to run them and generate the exercise.")
    return 0

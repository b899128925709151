"""The steps of a build. Nothing is written until the whole site is ready."""

import re
import tempfile
from pathlib import Path
from typing import Any

from toolcourse import SetupError
from toolcourse.commands import notebooks, versions
from toolcourse.commands.handouts import choosing, exporter, links, outputs, privacy, saving
from toolcourse.commands.workspace import FIRST_LESSON

from . import contents, lite, pages
from .programs import find_node_program

COURSE = notebooks.shipped_course().resolve()
SOURCES = [COURSE / name for name in (*notebooks.FOLDERS, "tasks", "src", "scripts", "docs")]


def build(folder: Path) -> None:
    find_node_program("npm")
    _check_folder(folder)
    keys = privacy.known_keys(COURSE)
    own_files = contents.own_files(COURSE, keys)
    chosen = _run_notebooks(folder, keys)

    exported = {source: exporter.export(notebook, source) for source, notebook in chosen.items()}
    shown = {}  # linked files, and also images, which a page holds within it and a notebook doesn't

    def may_copy(path: Path) -> bool:
        if is_allowed := privacy.may_hand_out(path, COURSE, keys):
            shown[path.relative_to(COURSE).as_posix()] = path.read_bytes()
        return is_allowed

    linked = links.connect(exported, COURSE, may_copy)
    used = contents.files_that_code_uses(chosen, COURSE, keys)
    contents.describe([*chosen, *shown, *used], COURSE, keys)
    app = {name: content for name, content in own_files.items() if name.startswith(versions.APP)}
    working_copy = app | shown | used | contents.as_files(chosen)
    files = linked | pages.Site(exported).files() | {"course.zip": contents.zipped(own_files | working_copy)}

    print("Building JupyterLite. This takes a minute.", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        built = Path(temporary, "built").resolve()
        lite.build(built / "run", working_copy, used, built.parent)
        files |= {path.relative_to(built).as_posix(): path.read_bytes() for path in built.rglob("*") if path.is_file()}
    saving.save(files, folder)
    print(f'Wrote the site. To see it, run `python -m http.server --directory "{folder}"`.')


def _check_folder(folder: Path) -> None:
    """Before the build, which takes a while. Saving looks at every file again."""
    place = folder.resolve()
    is_in_a_file = any(path.is_file() for path in (place, *place.parents))
    if is_in_a_file or place == COURSE or any(map(place.is_relative_to, SOURCES)):
        raise SetupError(f"The site can't be written to {folder}. Name a folder of its own, such as site.")
    if (place / "index.html").exists() and not (place / saving.RECORD).exists():
        raise SetupError(f"{folder} already holds an index.html that no build wrote. Name another folder.")


def _run_notebooks(folder: Path, keys: re.Pattern[str]) -> dict[str, Any]:
    """All that gets a page, by its path in the course, with the stand-in's outputs."""
    lessons, exercises, solutions = contents.lessons(COURSE), choosing.exercises(COURSE), contents.solutions(COURSE)
    if FIRST_LESSON not in lessons:
        raise SetupError(f"The front page shows the stepper of {FIRST_LESSON}, which is missing. Put it back.")
    with_code = {source: notebook for source, notebook in lessons.items() if source.endswith(".ipynb")}
    pages.run_with_still_widgets(with_code, COURSE, folder)
    outputs.fill_in(exercises | solutions, COURSE, folder)
    chosen = choosing.without_attempts(lessons | exercises) | solutions
    return {source: privacy.without_keys(notebook, keys, source) for source, notebook in chosen.items()}

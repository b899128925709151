"""The steps of a build. Nothing is written until the whole site is ready."""

import copy
import io
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import nbformat

from toolcourse import SetupError
from toolcourse.commands import notebooks, versions
from toolcourse.commands.handouts import choosing, exporter, links, outputs, privacy, saving
from toolcourse.commands.workspace import FIRST_LESSON

from . import lite, pages
from .programs import find_node_program

COURSE = notebooks.shipped_course().resolve()
# What the download holds, beside the notebooks.
TO_INSTALL = [
    "start.py",
    "pyproject.toml",
    "requirements.txt",
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    "docs/*",
    "src/**/*",
]


def build(folder: Path) -> None:
    find_node_program("npm")
    if folder.is_file() or folder.resolve() == COURSE:
        raise SetupError(f"The site can't be written to {folder}. Name a folder of its own, such as site.")
    keys = privacy.known_keys(COURSE)
    chosen = choosing.lessons(COURSE) | choosing.exercises(COURSE) | _solutions()
    if FIRST_LESSON not in chosen:
        raise SetupError(f"The front page shows the stepper of {FIRST_LESSON}, which is missing. Put it back.")
    chosen = {source: privacy.without_keys(notebook, keys, source) for source, notebook in chosen.items()}

    def may_publish(path: Path) -> bool:
        return privacy.may_hand_out(path, COURSE, keys)

    working_copy = {name: path.read_bytes() for name, path in versions.originals().items() if may_publish(path)}
    working_copy |= {source: _without_outputs(one) for source, one in chosen.items() if source.endswith(".ipynb")}

    lessons = {
        source: one for source, one in chosen.items() if source.startswith("notebooks/") and source.endswith(".ipynb")
    }
    pages.run_with_still_widgets(lessons, COURSE, folder)
    outputs.fill_in({source: one for source, one in chosen.items() if source not in lessons}, COURSE, folder)
    exported = {
        source: exporter.export(privacy.without_keys(one, keys, source), source) for source, one in chosen.items()
    }
    files = links.connect(exported, COURSE, may_publish)
    files |= pages.Site(exported).files()
    files["course.zip"] = _download(working_copy)

    print("Building JupyterLite. This takes a minute.", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        built = Path(temporary, "built").resolve()
        lite.build(built / "run", working_copy, built.parent)
        files |= {path.relative_to(built).as_posix(): path.read_bytes() for path in built.rglob("*") if path.is_file()}
    saving.save(files, folder)
    print(f'Wrote the site. To see it, run `python -m http.server --directory "{folder}"`.')


def _solutions() -> dict[str, Any]:
    """Only those of the course's own numbered exercises. The answers to a teacher's stay unpublished."""
    tasks = Path(notebooks.__file__).parents[1] / "checks" / "tasks"
    found = {}
    for path in sorted(COURSE.glob("solutions/[!.]*.ipynb")):
        notebook = notebooks.read(path)
        checked = notebooks.checks_in("\n".join(cell.source for cell in notebooks.code_cells(notebook)))
        is_ours = checked and all(any(tasks.glob(f"t{task.partition('.')[0]}_*.py")) for task in checked)
        if is_ours and not choosing.SCRATCH_NAME.search(path.stem):
            found[f"solutions/{path.name}"] = notebook
    return found


def _without_outputs(notebook: Any) -> bytes:
    notebook = copy.deepcopy(notebook)
    notebook.metadata.pop("widgets", None)
    for cell in notebooks.code_cells(notebook):
        cell.update(outputs=[], execution_count=None)
    return nbformat.writes(notebook).encode()


def _download(working_copy: dict[str, bytes]) -> bytes:
    paths = [path for pattern in [*TO_INSTALL, f"{versions.APP}/page.html"] for path in COURSE.glob(pattern)]
    files = {path.relative_to(COURSE).as_posix(): path for path in paths if path.is_file()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in sorted(files.items()):
            if path.suffix != ".pyc" and not path.name.startswith(".env"):
                archive.writestr(f"tool-calling/{name}", path.read_bytes())
        for name, content in working_copy.items():
            archive.writestr(f"tool-calling/{name}", content)
    return buffer.getvalue()

"""What a learner gets, in the browser and in the download. No file is published just because it lies in the course."""

import copy
import io
import posixpath
import re
import zipfile
from pathlib import Path
from typing import Any

import nbformat

from toolcourse import SetupError
from toolcourse.commands import notebooks, versions
from toolcourse.commands.handouts import choosing, privacy

TO_INSTALL = ["start.py", "pyproject.toml", "requirements.txt", ".env.example", "README.md", "CHANGELOG.md", "LICENSE"]
STARTERS = "tasks/starters.json"


def solutions(course: Path) -> dict[str, Any]:
    """Only those of the course's own numbered exercises. The answers to a teacher's stay unpublished."""
    tasks = Path(notebooks.__file__).parents[1] / "checks" / "tasks"
    found = {}
    for path in sorted(course.glob("solutions/[!.]*.ipynb")):
        notebook = notebooks.read(path)
        checked = notebooks.checks_in(_code_of(notebook))
        is_ours = checked and all(any(tasks.glob(f"t{task.partition('.')[0]}_*.py")) for task in checked)
        if is_ours and not choosing.SCRATCH_NAME.search(path.stem):
            found[f"solutions/{path.name}"] = notebook
    return found


def files_that_code_uses(chosen: dict[str, Any], course: Path, keys: re.Pattern[str]) -> dict[str, bytes]:
    """The files that a notebook's code names by their path or imports, and those that they name in turn."""
    found: dict[str, bytes] = {}
    waiting = [(posixpath.dirname(source), _code_of(notebook)) for source, notebook in chosen.items()]
    for folder, code in waiting:  # the list grows as we go
        imported = [f"{name}.py" for name in re.findall(r"^\s*(?:from|import) (\w+)", code, re.MULTILINE)]
        written = re.findall(r"""["']([^"'\n]{1,200}\.\w+)["']""", code) + re.findall(r"%run (?:-\w )*(\S+)", code)
        for name in sorted({posixpath.normpath(posixpath.join(folder, one)) for one in imported + written}):
            if name in found or name.startswith(("/", "../")) or not (course / name).is_file():
                continue
            if not _may_publish(name, course, keys):
                print(f"Left out {name}, which may hold a key or an answer. The code that uses it will fail.")
                continue
            found[name] = (course / name).read_bytes()
            if name.endswith(".py"):
                waiting.append((folder, found[name].decode(errors="replace")))
    if any(name.startswith("tasks/") for name in found) and _may_publish(STARTERS, course, keys):
        found[STARTERS] = (course / STARTERS).read_bytes()
    return found


def _may_publish(name: str, course: Path, keys: re.Pattern[str]) -> bool:
    path = course / name
    if re.fullmatch(r"tasks/[\w-]+\.py", name) or name == STARTERS:  # learners get the checks, as in a working copy
        return path.is_file() and not path.is_symlink() and not keys.search(path.read_text("utf-8", errors="replace"))
    return privacy.may_hand_out(path, course, keys)


def _code_of(notebook: Any) -> str:
    return "\n".join(cell.source for cell in notebooks.code_cells(notebook))


def as_files(chosen: dict[str, Any]) -> dict[str, bytes]:
    """Each notebook with no outputs, and each Markdown page as its text."""
    files = {}
    for source, notebook in copy.deepcopy(chosen).items():
        notebook.metadata.pop("widgets", None)
        for cell in notebooks.code_cells(notebook):
            cell.update(outputs=[], execution_count=None)
        files[source] = (notebook.cells[0].source if source.endswith(".md") else nbformat.writes(notebook)).encode()
    return files


def own_files(course: Path, keys: re.Pattern[str]) -> dict[str, bytes]:
    """The package, the take-away app, and the docs that the README links to."""
    docs = re.findall(r"\]\((docs/[\w.-]+)", (course / "README.md").read_text(encoding="utf-8"))
    app = [name for name in versions.originals() if name.startswith(f"{versions.APP}/")]
    package = [path.relative_to(course).as_posix() for path in course.glob("src/toolcourse/**/[!.]*")]
    names = [name for name in [*TO_INSTALL, *docs, *app, *package] if not name.endswith(".pyc")]
    files = {name: (course / name).read_bytes() for name in names if (course / name).is_file()}
    for name, content in files.items():
        if keys.search(content.decode(errors="replace")):
            raise SetupError(f"No site was written, because {name} holds a key, and would be published. Take it out.")
    return files


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            archive.writestr(f"tool-calling/{name}", content)
    return buffer.getvalue()

"""What a learner gets, in the browser and in the download. No file is published just because it lies in the course."""

import ast
import copy
import io
import mimetypes
import os
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from toolcourse import SetupError
from toolcourse.commands import notebooks, versions
from toolcourse.commands.handouts import choosing, privacy

TO_INSTALL = ["start.py", "pyproject.toml", "requirements.txt", ".env.example", "README.md", "CHANGELOG.md", "LICENSE"]
STARTERS = "tasks/starters.json"


def lessons(course: Path) -> dict[str, Any]:
    """As in the handouts, but a site is public, so a Markdown page must be linked from the README or a lesson."""
    chosen, readme = choosing.lessons(course), (course / "README.md").read_text(encoding="utf-8")
    prose = unquote(readme + "".join(cell.source for notebook in chosen.values() for cell in notebook.cells))
    prose = re.sub(r"<!--.*?-->", "", prose, flags=re.DOTALL)
    for source in list(chosen):
        if source.endswith(".md") and posixpath.basename(source) not in re.findall(r"([^/(<]+\.md)[>)#]", prose):
            print(f"Left out {source}: no lesson links to it.")
            del chosen[source]
    for path in sorted(course.glob("my-course/notebooks/*.ipynb")):
        if not (course / "notebooks" / path.name).exists() and not choosing.SCRATCH_NAME.search(path.stem):
            print(f"Left out my-course/notebooks/{path.name}. To publish it, move its files out of my-course/.")
    return chosen


def describe(published: Iterable[str], course: Path, keys: re.Pattern[str]) -> None:
    """Tell the teacher what of their own is on the site, and what data isn't."""
    published, readme = set(published), (course / "README.md").read_text(encoding="utf-8")
    if own := sorted(name for name in published if name.replace("solutions/", "exercises/") not in readme):
        print("Beside what the README lists, these are published:", *own, sep="\n  ")
    for name in own:
        if (mimetypes.guess_file_type(name)[0] or "").startswith("image/") and quote(name) != name:
            print(f"JupyterLite may not show {name}. Give it a name with no spaces or accents.")
    data = [path.relative_to(course).as_posix() for path in course.glob("data/**/[!.]*") if path.is_file()]
    private = {name for name in set(data) - published if not _may_publish(name, course, keys)}
    if private:
        print("Left out, since they may hold a key or an answer:", *sorted(private)[:20], sep="\n  ")
    if unused := sorted(set(data) - published - private):
        print("Left out, since no notebook links to them or has their whole path in quotes:", *unused[:20], sep="\n  ")


def solutions(course: Path) -> dict[str, Any]:
    """Only those of the course's own numbered exercises. The answers to a teacher's stay unpublished."""
    tasks = Path(notebooks.__file__).parents[1] / "checks" / "tasks"
    found = {}
    for path in sorted(course.glob("solutions/[!.]*.ipynb")):
        notebook = notebooks.read(path)
        checked = notebooks.checks_in("\n".join(cell.source for cell in notebooks.code_cells(notebook)))
        is_ours = checked and all(any(tasks.glob(f"t{task.partition('.')[0]}_*.py")) for task in checked)
        if is_ours and not choosing.SCRATCH_NAME.search(path.stem):
            found[f"solutions/{path.name}"] = notebook
    return found


def files_that_code_uses(chosen: dict[str, Any], course: Path, keys: re.Pattern[str]) -> dict[str, bytes]:
    """The files that a notebook's code names by their path or imports, and those that they name in turn."""
    found: dict[str, bytes] = {}
    waiting = [
        (posixpath.dirname(source), cell.source)
        for source, notebook in chosen.items()
        for cell in notebooks.code_cells(notebook)
    ]
    for folder, code in waiting:  # the list grows as we go
        for name in sorted({posixpath.normpath(posixpath.join(folder, one)) for one in _paths_in(code)}):
            if name in found or name.startswith(("/", "../")) or not os.path.isfile(course / name):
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


def _paths_in(code: str) -> Iterator[str]:
    """Each piece of text and each import, as any may be a file. What a comment says doesn't count."""
    try:
        tree = ast.parse(TransformerManager().transform_cell(code))  # this makes `%run FILE` a call with text
    except SyntaxError, ValueError:
        return
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)):
                yield re.sub(r"^(-\w )+", "", text)  # the options of %run
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
                yield module.replace(".", "/") + ".py"


def _may_publish(name: str, course: Path, keys: re.Pattern[str]) -> bool:
    path = course / name
    if re.fullmatch(r"tasks/[\w-]+\.py", name) or name == STARTERS:  # learners get the checks, as in a working copy
        return path.is_file() and not path.is_symlink() and not keys.search(path.read_text("utf-8", errors="replace"))
    return privacy.may_hand_out(path, course, keys)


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

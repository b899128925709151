"""Bring a working copy up to date, and keep every file that someone has worked in."""

import json
import os
import shutil
import stat
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import SetupError
from . import versions
from .folder import MEMORY
from .notebooks import shipped_course

REPLACED = Path(MEMORY, "replaced")


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    behind: list[str] = field(default_factory=list)  # kept, though the course has a newer version
    outlived: list[str] = field(default_factory=list)  # kept, though the course has renamed or removed it
    failed: list[str] = field(default_factory=list)  # a sentence for each


def update(folder: Path) -> Changes:
    originals = versions.originals()
    if not originals:
        raise SetupError(f"The course's notebooks are missing from {shipped_course()}. Install the course again.")
    folder.mkdir(parents=True, exist_ok=True)
    handed_out = versions.read_versions(folder / versions.HANDED_OUT)
    known, changes, current = versions.known_versions(handed_out), Changes(), {}
    try:
        for name, original in originals.items():
            try:
                if version := _update_file(folder, name, original, known.get(name, []), changes):
                    current[name] = version
            except OSError as error:  # one locked file must not keep the learner from the rest
                changes.failed.append(f"{name} could not be updated: {error.strerror}. The next start tries again.")
        for path in sorted(folder.glob("*/*.ipynb")):  # other files stay, since a kept notebook may use them
            name = path.relative_to(folder).as_posix()
            if name in originals or name not in known:
                continue
            if not is_untouched(path, known[name]):
                changes.outlived.append(name)
            else:
                try:
                    _set_aside(folder, name)
                    changes.removed.append(name)
                except OSError as error:
                    changes.failed.append(f"{name} has left the course, but could not be moved: {error.strerror}.")
    finally:
        try:
            remember(folder, current)
        except OSError as error:
            changes.failed.append(f"{versions.HANDED_OUT} could not be saved: {error.strerror}.")
    return changes


def _update_file(folder: Path, name: str, original: Path, known: list[str], changes: Changes) -> str | None:
    """Returns the original's fingerprint if the copy now has that version."""
    path, latest = folder / name, versions.fingerprint_of(original)
    present = versions.fingerprint_of(path)
    if not latest:
        changes.failed.append(f"{original} is empty or corrupt, so it was not copied. Restore it, or install again.")
        return None
    if present == latest:
        return latest
    if not os.path.lexists(path):
        write_whole(path, fresh_copy(original))
        changes.added.append(name)
        return latest
    if is_untouched(path, known):
        content = fresh_copy(original)
        _set_aside(folder, name)  # if we are interrupted here, the next start adds the missing file
        write_whole(path, content)
        changes.replaced.append(name)
        return latest
    if not versions.began_as(present, latest, known):
        changes.behind.append(name)
    return None


def is_untouched(path: Path, known: list[str]) -> bool:
    """To make a file a link, or read-only, is also to say that it should stay."""
    return versions.fingerprint_of(path) in known and not path.is_symlink() and bool(path.stat().st_mode & stat.S_IWUSR)


def fresh_copy(original: Path) -> bytes:
    """A notebook loses its outputs, so that predictions aren't spoiled."""
    if original.suffix != ".ipynb":
        return original.read_bytes()
    notebook = json.loads(original.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def write_whole(path: Path, content: bytes) -> None:
    """An interrupt never leaves half a file, which would count as work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _set_aside(folder: Path, name: str) -> None:
    """Nothing is deleted: outputs may have been paid for, and a teacher's lesson may be nowhere else by now."""
    path, target = folder / name, folder / REPLACED / name
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target.with_stem(f"{path.stem}.{versions.digest(path.read_bytes())}"))


def remember(folder: Path, given: dict[str, str]) -> None:
    """Note that the copy has these versions, so that a later start knows them as untouched."""
    handed_out = versions.read_versions(folder / versions.HANDED_OUT)
    news = {
        name: [*(older for older in handed_out.get(name, []) if older != version), version]
        for name, version in given.items()
    }
    if handed_out | news != handed_out:
        write_whole(folder / versions.HANDED_OUT, json.dumps(handed_out | news, indent=1).encode())

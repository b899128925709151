"""List what lies under a path. A zip counts as a folder, and is unpacked into the scratch folder."""

import lzma
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ...errors import SetupError

MAX_FILES = 100_000
MAX_FOLDER_DEPTH = 100
MAX_ZIP_BYTES = 2_000_000_000  # unpacked, with the zips inside it
MAX_ZIP_DEPTH = 3
CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
ZIP_ERRORS = (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class File:
    shown: Path  # as the teacher knows it, such as handins/ana.zip/03_httpxx.ipynb
    path: Path  # where it can be read
    parts: tuple[str, ...]  # its way down from the folder that was given. For a folder or a zip, the last is ""
    problem: str = ""

    @property
    def is_folder(self) -> bool:
        return self.parts[-1] == ""


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _is_clutter_name(name: str) -> bool:
    return (name.startswith(".") and name.split(".")[1] != "env") or name in CLUTTER


def is_clutter(path: Path) -> bool:
    """Hidden files other than .env, caches, Python environments, and the package's own code in a clone of the course."""
    if _is_clutter_name(path.name):
        return True
    in_clone = path.name in ("src", "tests") and os.path.isdir(path.parent / "src" / "toolcourse")
    return in_clone or any(os.path.exists(path / mark) for mark in ENVIRONMENT_MARKS)


@dataclass
class Listing:
    scratch: Path
    given: set[Path]  # each is listed on its own, even if it lies inside another
    passed_over: dict[str, set[Path]] = field(default_factory=dict)  # by name
    count: int = 0
    zip_room: int = 0

    def under(self, path: Path, shown: Path, parts: tuple[str, ...], zips: int = 0) -> Iterator[File]:
        """The file at `path`, or the folder or zip and all that it holds."""
        self.count += 1
        if self.count > MAX_FILES:
            raise SetupError(f"There are over {MAX_FILES:,} files here. Give a folder that holds only the hand-ins.")
        if path.is_file() and not is_zip(path):
            yield File(shown, path, parts)
            return
        folder = path
        try:
            if is_zip(path):
                parts = (*parts[:-1], path.stem) if parts else ()
                folder, zips = self._unpack(path, shown, zips), zips + 1
            if len(shown.parts) > MAX_FOLDER_DEPTH:
                raise ValueError(f"it lies over {MAX_FOLDER_DEPTH} folders deep")
            children = sorted(folder.iterdir())
        except ZIP_ERRORS as error:
            yield File(shown, path, (*parts, ""), f"unreadable ({str(error)[:200]}). Ask for the notebooks themselves")
            return
        if len(parts) > 1 and parts[-1] == parts[-2]:  # zipping and unzipping often put a folder inside its namesake
            parts = parts[:-1]
        real_folder = folder.resolve()
        if not any(real_folder in other.parents for other in self.given):  # or it is no student's, even if empty
            yield File(shown, path, (*parts, ""))
        for child in children:
            if real_folder / child.name in self.given or real_folder / child.name == self.scratch:
                continue
            if is_clutter(child):
                self.passed_over.setdefault(child.name, set()).add(shown)
            elif child.is_symlink():
                yield File(shown / child.name, child, (*parts, child.name), "a link. Put the real thing in its place")
            else:
                yield from self.under(child, shown / child.name, (*parts, child.name), zips)

    def _unpack(self, path: Path, shown: Path, zips_around: int) -> Path:
        if zips_around >= MAX_ZIP_DEPTH:
            raise ValueError(f"zips are opened only {MAX_ZIP_DEPTH} deep")
        if zips_around == 0:
            self.zip_room = MAX_ZIP_BYTES
        folder, members = Path(tempfile.mkdtemp(dir=self.scratch)) / "zip", []
        folder.mkdir()
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                member.filename = member.filename.replace("\\", "/").lstrip("/")
                if ".." in (parts := PurePosixPath(member.filename).parts):
                    raise ValueError("a path in it leads outside the zip")
                if clutter := next(filter(_is_clutter_name, parts), None):
                    self.passed_over.setdefault(clutter, set()).add(shown)
                elif parts:
                    members.append(member)
            size = sum(member.file_size for member in members)  # zipfile reads no more than is declared
            if size > self.zip_room or len(members) > MAX_FILES // 2:
                raise ValueError(f"it unpacks to over {MAX_ZIP_BYTES / 1e9:g} GB or {MAX_FILES // 2:,} files")
            self.zip_room -= size
            for member in members:
                if (folder / member.filename).is_file():
                    raise ValueError(f"it holds {member.filename} twice")
                archive.extract(member, folder)
        return folder

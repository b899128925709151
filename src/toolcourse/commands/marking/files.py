"""List what lies under a path. A zip counts as a folder, and is unpacked into the scratch folder."""

import lzma
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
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
    return name.startswith(".") or name in CLUTTER


def is_clutter(path: Path) -> bool:
    """Hidden files, caches, Python environments, and the package's own code in a clone of the course."""
    if _is_clutter_name(path.name):
        return True
    in_clone = path.name in ("src", "tests") and os.path.isdir(path.parent / "src" / "toolcourse")
    return in_clone or any(os.path.exists(path / mark) for mark in ENVIRONMENT_MARKS)


@dataclass
class Listing:
    scratch: Path
    given: set[Path]  # each is listed on its own, even if it lies inside another
    passed_over: set[str] = field(default_factory=set)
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
                folder, zips = self._unpack(path, zips), zips + 1
            if len(shown.parts) > MAX_FOLDER_DEPTH:
                raise ValueError(f"it lies over {MAX_FOLDER_DEPTH} folders deep")
            children = sorted(folder.iterdir())
        except ZIP_ERRORS as error:
            yield File(shown, path, (*parts, ""), f"unreadable ({str(error)[:200]}). Ask for the notebooks themselves")
            return
        if len(parts) > 1 and parts[-1] == parts[-2]:  # zipping and unzipping often put a folder inside its namesake
            parts = parts[:-1]
        yield File(shown, path, (*parts, ""))
        real_folder = folder.resolve()
        for child in children:
            if real_folder / child.name in self.given or real_folder / child.name == self.scratch:
                continue
            if is_clutter(child):
                self.passed_over.add(child.name)
            elif child.is_symlink():
                yield File(shown / child.name, child, (*parts, child.name), "a link. Put the real thing in its place")
            else:
                yield from self.under(child, shown / child.name, (*parts, child.name), zips)

    def _unpack(self, path: Path, zips_around: int) -> Path:
        if zips_around >= MAX_ZIP_DEPTH:
            raise ValueError(f"zips are opened only {MAX_ZIP_DEPTH} deep")
        if zips_around == 0:
            self.zip_room = MAX_ZIP_BYTES
        with zipfile.ZipFile(path) as archive:
            members = self._wanted(archive.infolist())
            size = sum(member.file_size for member in members)  # zipfile reads no more than is declared
            if size > self.zip_room or len(members) > MAX_FILES // 2:
                raise ValueError(f"it unpacks to over {MAX_ZIP_BYTES / 1e9:g} GB or {MAX_FILES // 2:,} files")
            self.zip_room -= size
            folder = Path(tempfile.mkdtemp(dir=self.scratch)) / "zip"
            folder.mkdir()
            for member, parts in members.items():
                target = folder.joinpath(*parts)
                if not target.resolve().is_relative_to(folder):
                    raise ValueError("a path in it leads outside the zip")
                if member.filename.endswith(("/", "\\")):
                    target.mkdir(parents=True, exist_ok=True)
                    continue
                if target.exists():
                    raise ValueError(f"it holds {target.name} twice")
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        return folder

    def _wanted(self, members: Collection[zipfile.ZipInfo]) -> dict[zipfile.ZipInfo, tuple[str, ...]]:
        """Each member that is worth unpacking, with the parts of its path."""
        paths = {member: PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).parts for member in members}
        wanted = {}
        for member, parts in paths.items():
            clutter = [name for name in parts if name != ".." and _is_clutter_name(name)]
            self.passed_over.update(clutter[:1])
            if parts and not clutter:
                wanted[member] = parts
        return wanted

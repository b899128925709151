"""Write the handouts' folder. Only a file that this command wrote, unchanged since, is replaced or removed."""

import hashlib
import json
import re
from pathlib import Path

from ...errors import SetupError

RECORD = "toolcourse-handouts.json"  # each file that was written, with its hash

# Folders from before there was a record are known by the exact frame and style sheet of their pages.
UNRECORDED_PAGE = re.compile(
    r'<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    r"<title>[^<]*</title><style>[^<]*\.tc-lanes[^<]*</style></head><body>"
    r'(<h1>Tool Calling, Step by Step</h1><ul>(<li><a href="[^"]*">[^<]*</a></li>)*</ul>|\s*<div class="cell .*</div>\s*)'
    r"</body></html>",
    re.DOTALL,
)


def save(files: dict[str, bytes], folder: Path) -> None:
    recorded = _read_record(folder)
    ours = {name: digest for name, digest in recorded.items() if _is_unchanged(folder, name, digest)}
    # Someone else's file may already say the right thing. It stays theirs.
    files = {
        name: content
        for name, content in files.items()
        if name in ours or not _is_unchanged(folder, name, _hash(content))
    }
    if in_the_way := [name for name in files if name not in ours and _is_taken(folder, name)]:
        raise SetupError(
            f"Nothing was written, because these files in {folder} are not this command's, or were edited since: "
            f"{', '.join(in_the_way)}. Move them away, or give another folder."
        )

    for name in recorded.keys() - files.keys() - ours.keys():
        if (folder / name).exists():
            print(f"Kept {folder / name}, which was edited. It is no longer one of the handouts.")
    try:
        for name in ours.keys() - files.keys():
            (folder / name).unlink()
            del ours[name]
        for name, content in files.items():
            _write(folder / name, content)
            ours[name] = _hash(content)
    finally:  # after an interrupt too, so that the next run knows its files
        _write(folder / RECORD, json.dumps({"format": 1, "files": ours}, indent=1, sort_keys=True).encode())


def _read_record(folder: Path) -> dict[str, str]:
    if not (folder / RECORD).exists():
        pages = [*folder.glob("index.html"), *folder.glob("notebooks/*.html"), *folder.glob("exercises/*.html")]
        return {
            page.relative_to(folder).as_posix(): _hash(page.read_bytes())
            for page in pages
            if page.is_file() and UNRECORDED_PAGE.fullmatch(page.read_text("utf-8", errors="replace"))
        }
    try:
        return dict(json.loads((folder / RECORD).read_bytes())["files"])
    except ValueError, KeyError, TypeError:
        raise SetupError(f"{folder / RECORD} is damaged, so nothing was written. Give another folder.") from None


def _stays_inside(folder: Path, name: str) -> bool:
    """Whether the name leads into the folder by no symbolic link."""
    real = (folder / name).resolve()
    return real == folder.resolve() / name and real.is_relative_to(folder.resolve())


def _is_unchanged(folder: Path, name: str, digest: str) -> bool:
    path = folder / name
    return _stays_inside(folder, name) and path.is_file() and _hash(path.read_bytes()) == digest


def _is_taken(folder: Path, name: str) -> bool:
    path = folder / name
    return path.exists() or not _stays_inside(folder, name) or any(parent.is_file() for parent in path.parents)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")  # an interrupt never leaves half a file
    draft.write_bytes(content)
    draft.replace(path)

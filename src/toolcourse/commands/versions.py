"""Tell which version of a course file a copy is, and whether anyone has worked in it.

Notebooks are read as plain JSON here: this runs at every start, and nbformat takes a second to import.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from .folder import MEMORY
from .notebooks import FOLDERS, MAX_NOTEBOOK_BYTES, shipped_course

# A fingerprint is a word for each cell of a notebook, or one word for any other file.
# Versions lists, for names such as "notebooks/03_the_loop.ipynb", their fingerprints with the latest last.
Versions = dict[str, list[str]]

# What was handed out before copies kept a list of their own. A release never needs to add to it.
EARLY_VERSIONS = Path(__file__).parents[1] / "data" / "early_versions.json"
HANDED_OUT = Path(MEMORY, "handed_out.json")
APP = "notebooks/shop_assistant"  # only its code is handed out, and never the database that it makes


def originals() -> dict[str, Path]:
    """The files that a working copy gets, by name. A teacher's clone may have tasks/."""
    course = shipped_course()
    paths = [path for folder in (*FOLDERS, "tasks") for path in sorted(course.glob(f"{folder}/[!.]*.*"))]
    files = [path for path in paths if path.is_file() and path.suffix != ".html"]  # those are someone's handouts
    files += sorted(path for kind in ("py", "html", "js") for path in course.glob(f"{APP}/[!.]*.{kind}"))
    return {path.relative_to(course).as_posix(): path for path in files}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def fingerprint(name: str, content: bytes) -> str:
    """Covers what a person types, and nothing that running or saving changes. Empty for a corrupt notebook."""
    if not name.endswith(".ipynb"):
        return digest(content.replace(b"\r\n", b"\n"))
    try:
        cells = [typed for cell in json.loads(content)["cells"] if (typed := _typed_in(cell))]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return ""
    return " ".join(digest(json.dumps(cell).encode()) for cell in cells)


def _typed_in(cell: dict[str, Any]) -> list[Any]:
    source, metadata = "".join(cell["source"]).replace("\r\n", "\n").rstrip(), cell.get("metadata", {})
    if not source:
        return []
    slide = metadata.get("slideshow", {}).get("slide_type", "")
    return [cell["cell_type"], source, sorted(metadata.get("tags", [])), slide]


def fingerprint_of(path: Path) -> str:
    """Empty if the file can't be read, so that it matches no version."""
    try:
        is_readable = path.is_file() and path.stat().st_size <= MAX_NOTEBOOK_BYTES
        return fingerprint(path.name, path.read_bytes()) if is_readable else ""
    except OSError:
        return ""


def read_versions(path: Path) -> Versions:
    """A lost or broken list counts as empty. Fewer files are then known to be untouched, so more are kept."""
    try:
        stored = json.loads(path.read_bytes())
        return {name: [str(version) for version in versions if version] for name, versions in stored.items()}
    except OSError, ValueError, TypeError, AttributeError:
        return {}


def known_versions(handed_out: Versions) -> Versions:
    """Every version that this copy may have been given, with the likeliest last."""
    early = read_versions(EARLY_VERSIONS)
    return {name: early.get(name, [])[::-1] + handed_out.get(name, []) for name in early | handed_out}


def began_as(edited: str, latest: str, known: list[str]) -> bool:
    """Whether an edited file began as the latest version.

    Its cells are the best witness, since a tab that was open during an update may have saved the old version back.
    """
    cells = set(edited.split())
    nearest = max([*reversed(known), latest], key=lambda version: len(cells.intersection(version.split())))
    return nearest == latest and bool(known or cells.intersection(latest.split()))

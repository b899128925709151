"""Keep the teacher's keys, paths and private files out of the handouts."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dotenv
import nbformat

KEY_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
KEY_SHAPES = (
    r"\bsk-[A-Za-z0-9_-]{32,}",
    r"\b(?:ghp|github_pat)_\w{30,}",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*",
)
SECRET_FILE = re.compile(r"secret|credential|password|^(api.?)?(key|token)s?(\.|$)|\.(env|key|pem|p12)(\.|$)")
WORK = re.compile(r"""\bcheck\(\s*\\?["']\w+\.|"cell_type":""")  # an exercise or a notebook, under any name
ANSWER_FOLDERS = ("solutions", "tasks")
MAX_FILE_BYTES = 100_000_000


def known_keys(course: Path) -> re.Pattern[str]:
    """Matches the keys in the environment and in the course's `.env` files, and anything shaped like a key."""
    settings: list[tuple[str, str | None]] = list(os.environ.items())
    for folder in (course / "notebooks", course, *course.parents):
        if (folder / ".env").is_file():
            with (folder / ".env").open(encoding="utf-8-sig", errors="replace") as file:
                settings += dotenv.dotenv_values(stream=file, interpolate=False).items()
    keys = {value for name, value in settings if value and KEY_VARIABLE.search(name) and not _is_placeholder(value)}
    return re.compile("|".join([*map(re.escape, sorted(keys, key=len, reverse=True)), *KEY_SHAPES]))


def _is_placeholder(value: str) -> bool:
    """A local server takes any word as its key, such as "practice", and that word must stay in the lessons."""
    return len(value) < 8 or (len(value) < 12 and value.isalpha())


def without_keys(notebook: Any, keys: re.Pattern[str], source: str) -> Any:
    cleaned = _change_text(notebook, lambda text: keys.sub("KEY-REMOVED", text))
    if cleaned.cells != notebook.cells:
        print(f"{source} holds or prints a key. Its page shows KEY-REMOVED instead.")
    return cleaned


def without_paths(outputs: Any, course_folders: list[Path]) -> Any:
    """The outputs with short names for this machine's folders, which warnings and tracebacks mention."""
    names = {str(Path.home()): "~", sys.prefix: "python", str(Path(__file__).parents[2]): "toolcourse"}
    names |= {str(folder): "course" for folder in course_folders}
    folders = "|".join(re.escape(folder) for folder in sorted(names, key=len, reverse=True) if Path(folder).name)
    # A folder counts only where a path begins, which in a traceback is after a colour code.
    pattern = re.compile(rf"(?:(?<![\w/.])|(?<=\dm))({folders})(?![\w-])")
    return _change_text(outputs, lambda text: pattern.sub(lambda found: names[found[1]], text))


def may_hand_out(path: Path, course: Path, keys: re.Pattern[str]) -> bool:
    """Whether a file that a page links to can be copied. A symbolic link is judged by its target too."""
    for place in (path, path.resolve()):
        if not place.is_relative_to(course) or not place.is_file():
            return False
        parts = [part.lower() for part in place.relative_to(course).parts]
        if parts[0] in ANSWER_FOLDERS or any(part.startswith(".") or SECRET_FILE.search(part) for part in parts):
            return False
        if place.suffix.lower() in (".ipynb", ".html", ".htm"):  # a notebook, or an export of one, has saved outputs
            return False
    if path.stat().st_size > MAX_FILE_BYTES:
        return False
    text = path.read_text("utf-8", errors="replace")
    return not keys.search(text) and not WORK.search(text)


def _change_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_change_text(item, change) for item in value]
    if isinstance(value, dict):
        return nbformat.NotebookNode({name: _change_text(item, change) for name, item in value.items()})
    return value

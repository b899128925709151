"""Tell work that is still as the exercise handed it out from work that the learner has begun."""

import ast
import hashlib
import inspect
import json
import re
import textwrap
from pathlib import Path
from typing import Any

STARTERS = "starters.json"  # written by `toolcourse refresh`, beside the files that define the tasks


def read_starters(path: Path) -> dict[str, list[str]]:
    """For each task, every version of its starter, since learners keep their copies of the older ones."""
    stored = json.loads(path.read_bytes()) if path.is_file() else {}
    return {task: versions for task, versions in stored.items() if isinstance(versions, list)}


def same_code(first: str, second: str) -> bool:
    """Comments, spacing and line breaks make no difference. Indentation does."""
    return ast.dump(ast.parse(textwrap.dedent(first))) == ast.dump(ast.parse(textwrap.dedent(second)))


def is_untouched(work: Any, task_id: str, path: Path) -> bool | None:
    """None if there is no telling, because the task has no starter or the work has no source."""
    try:
        source, versions = inspect.getsource(work), json.loads(path.read_bytes())[task_id]
        if isinstance(versions, str):  # a teacher's file from before 3.0 holds a hash
            return versions == hashlib.sha256(re.sub(r"#.*|\s", "", source).encode()).hexdigest()[:12]
        return any(same_code(source, version) for version in versions)
    except OSError, TypeError, KeyError, SyntaxError:
        return None


def blanks_in(work: Any, place: str = "", depth: int = 8) -> list[str]:
    """Where `...` still stands in a value, such as ["['function']['description']"]."""
    if work is ...:
        return [place]
    inner = work.items() if isinstance(work, dict) else enumerate(work) if isinstance(work, list | tuple) else []
    return [found for key, item in inner if depth for found in blanks_in(item, f"{place}[{key!r}]", depth - 1)]

"""Values and exceptions as a verdict shows them: short, and the same on every run and machine."""

import re
import sysconfig
import traceback
from pathlib import Path
from typing import Any

_LIBRARIES = [str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))]


def shown(value: Any, limit: int = 1200) -> str:
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    text = re.sub(r"<function (?:\w+\.<locals>\.)*(\w+)>", r"\1", text)
    return text if len(text) <= limit else text[:limit] + "…"


def describe(error: BaseException) -> str:
    text = re.sub(r"http://127\.0\.0\.1:\d+/\w+", "", str(error)).split("\n")[0]  # the practice server's address
    return f"{type(error).__name__}: {text[:400]}".removesuffix(": ")


def learners_line(error: BaseException | None) -> str:
    """The last line of the learner's own code that the exception passed through, or "" if there is none."""
    for frame in reversed(traceback.extract_tb(error.__traceback__ if error else None)):
        if frame.line and not any(Path(frame.filename).is_relative_to(folder) for folder in _LIBRARIES):
            function = f"in {frame.name}, " if frame.name.isidentifier() else ""
            return f"{frame.line}  ({function}line {frame.lineno} of its cell)"
    return ""

"""Run the other programs that a build needs."""

import shutil
import subprocess
import sys
from pathlib import Path

from toolcourse import SetupError

PIP = [sys.executable, "-m", "pip"]


def find_node_program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise SetupError(
        f"The site's build needs Node.js 26 or later, and `{name}` was not found. Install it, and try again."
    )


def run(purpose: str, *command: str | Path, folder: Path | None = None) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = (done.stdout + done.stderr).strip()[-2000:]
        raise SetupError(f"{said}\n\nCould not {purpose}, for the reason above. The site's folder was not changed.")

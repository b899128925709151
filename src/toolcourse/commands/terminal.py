"""Make JupyterLab's terminal open in the working copy, with the course's Python.

A shell's start-up files may change both, so the shell runs them as usual and then runs a few lines of ours.
"""

import os
import sys
from pathlib import Path

SCRIPTS = Path(__file__).parents[1] / "data" / "lab" / "terminal"

# A command and not a script, since Windows refuses to run scripts by default. It runs after the user's profile.
POWERSHELL = [
    "Set-Location -LiteralPath $env:TOOLCOURSE_FOLDER",
    "$env:PATH = (Split-Path $env:TOOLCOURSE_PYTHON) + [IO.Path]::PathSeparator + $env:PATH",
    "$env:PYTHONHOME = $null",
    "Set-Alias -Force python $env:TOOLCOURSE_PYTHON",
    "function Invoke-Toolcourse { python -P -m toolcourse @args }",
    "Set-Alias -Force toolcourse Invoke-Toolcourse",
]


def environment(folder: Path) -> dict[str, str]:
    """Paths reach the shell as variables, so that none needs quoting."""
    return {
        "TOOLCOURSE_FOLDER": str(folder),
        "TOOLCOURSE_PYTHON": sys.executable,
        "PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ.get("PATH", os.defpath),
    }


def shell_command() -> list[str]:
    shell = "powershell.exe" if os.name == "nt" else os.environ.get("SHELL", "")
    if Path(shell).stem in ("powershell", "pwsh"):
        return [shell, "-NoLogo", "-NoExit", "-Command", "; ".join(POWERSHELL)]
    return ["/bin/sh", str(SCRIPTS / "start.sh")]

"""`toolcourse record`: run notebooks once on the live provider, and keep the traffic."""

import os
from pathlib import Path

from ..connection.settings import load_settings
from ..errors import SetupError
from . import notebooks


def record(paths: list[Path], target: Path, course: Path) -> int:
    settings = load_settings()
    if settings.provider in ("practice", "replay"):
        raise SetupError("Recording needs a live provider. Choose one with `toolcourse setup` first.")
    files = [file for path in paths for file in (sorted(path.glob("*.ipynb")) if path.is_dir() else [path])]
    if not files:
        raise SetupError("No notebooks were found. Name some, as in `toolcourse record notebooks/03_the_loop.ipynb`.")
    for path in files:
        print(f"Recording {path.name} on {settings.model} ({settings.provider})", flush=True)
        notebooks.execute(
            notebooks.read(path), path, {**os.environ, "TOOLCOURSE_RECORD_TO": str(target.resolve())}, 900
        )
    if not target.exists():
        raise SetupError("These notebooks sent nothing to the live provider, so there is no recording.")
    print(
        f"To replay it, put these two lines in .env:\nTOOLCOURSE_PROVIDER=replay\nTOOLCOURSE_RECORDING='{target.resolve().as_posix()}'"
    )
    return 0

"""`toolcourse record`: run notebooks once on the live provider, and keep the traffic."""

import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from ..connection.course import open_course
from ..connection.recorder import FAULTS
from ..connection.recording import Recording
from ..connection.settings import load_settings
from ..errors import SetupError
from . import notebooks

AGAIN = "Run this command again. What is already recorded is kept, and costs nothing more."


def record(paths: list[Path], target: Path, course: Path) -> int:
    paths, target = paths or [course / "notebooks"], target.resolve()
    files = [file for path in paths for file in _notebooks_in(path)]
    if not files:
        raise SetupError("No notebooks were found. Name some, as in `toolcourse record notebooks/03_the_loop.ipynb`.")
    contents = {path: notebooks.read(path) for path in files}  # a wrong path must stop us before anything is spent
    settings = {path: load_settings(folder=path.parent) for path in files}
    if offline := [path for path in files if not settings[path].is_live]:
        raise SetupError(
            f"Recording needs a live provider, and the settings for {offline[0]} name none. "
            "Choose one with `toolcourse setup` first."
        )

    for one in set(settings.values()):  # a fault that is found here gets one line, and not a cell's traceback
        open_course(replace(one, record_to=target))

    missing = []
    for path, notebook in contents.items():
        print(f"Recording {path} on {settings[path].model} ({settings[path].provider})", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "faults")
            log.touch()
            environment = {**os.environ, "TOOLCOURSE_RECORD_TO": str(target), FAULTS: str(log)}
            try:
                notebooks.execute(notebook, path, environment, 900)
            except SetupError as error:
                raise SetupError(f"{error}\nThe recording is not complete. {AGAIN}") from None
            except KeyboardInterrupt:
                print(f"Stopped, so the recording is not complete. {AGAIN}")
                raise
            missing += [f"  {path.name}, {fault}" for fault in _still_missing(log, target)]
    if missing:
        lines = [f"{len(missing)} request(s) failed, so the recording is not complete:", *missing[:10], AGAIN]
        raise SetupError("\n".join(lines))
    if not target.exists():
        raise SetupError("These notebooks sent nothing to the live provider, so there is no recording.")
    print(f"{target} holds {len(Recording.load(target).exchanges)} exchanges. To replay it, put these lines in .env:")
    print(f"TOOLCOURSE_PROVIDER=replay\nTOOLCOURSE_RECORDING={json.dumps(target.as_posix(), ensure_ascii=False)}")
    return 0


def _notebooks_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(path.glob("[!.]*.ipynb")) or sorted(path.glob("notebooks/[!.]*.ipynb"))


def _still_missing(log: Path, target: Path) -> list[str]:
    """The requests that failed, and didn't work when they were tried again."""
    exchanges = Recording.load(target).exchanges if target.exists() else {}
    kept = {key for key, exchange in exchanges.items() if exchange["status"] != 400}
    faults = {fault["key"]: fault for fault in map(json.loads, log.read_text(encoding="utf-8").splitlines())}
    return [f"{fault['path']}: {fault['why']}" for key, fault in faults.items() if key not in kept]

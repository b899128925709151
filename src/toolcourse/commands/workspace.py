"""`toolcourse init`, `lab` and `new`: make working files, and never overwrite one."""

import os
import re
import shutil
import sys
from pathlib import Path

from ..errors import SetupError
from . import notebooks

DATA = Path(__file__).parents[1] / "data"


def init(folder: Path) -> int:
    """Copy the course with its outputs cleared, so that predictions aren't spoiled."""
    course = notebooks.shipped_course()
    originals = [path for name in notebooks.FOLDERS for path in sorted((course / name).glob("[!.]*.*"))]
    missing = {path: target for path in originals if not (target := folder / path.relative_to(course)).exists()}
    for path, target in missing.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix != ".ipynb":
            shutil.copyfile(path, target)
            continue
        notebook = notebooks.read(path)
        for cell in notebooks.code_cells(notebook):
            cell.update(outputs=[], execution_count=None)
        notebooks.write(notebook, target)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(".env\n.ipynb_checkpoints/\n", encoding="utf-8")
    print(f"Your copy is in {folder}: {len(missing)} files added, {len(originals) - len(missing)} kept as they were.")
    return 0


def lab(folder: Path, jupyter_options: list[str]) -> int:
    init(folder)
    # `toolcourse` must be found in JupyterLab's terminal, even if this environment was never activated.
    os.environ["PATH"] = str(Path(sys.executable).parent) + os.pathsep + os.environ.get("PATH", "")
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb",
            f"--LabApp.app_settings_dir={DATA / 'lab'}",  # saves widget state, so that a saved copy reopens whole
            *jupyter_options,
        ]
    )
    return 0


def new(name: str) -> int:
    """Start a lesson of one's own from the template."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name, re.ASCII):
        raise SetupError("Name the lesson with letters, digits, _ and -, such as 13_library.")
    root = notebooks.nearest_course()
    files = {
        path: root / path.parent.name / (name + path.suffix) for path in sorted(DATA.glob("template/*/my_lesson.*"))
    }
    if taken := [target for target in files.values() if target.exists()]:
        raise SetupError(f"{taken[0]} already exists, so nothing was written. Choose another name.")
    for path, target in files.items():
        target.parent.mkdir(exist_ok=True)
        target.write_text(path.read_text(encoding="utf-8").replace("my_lesson", name), encoding="utf-8", newline="\n")
        print(f"Wrote {target.relative_to(root)}")
    print("Edit them, then run `toolcourse refresh` to run them and generate the exercise.")
    return 0

"""A throwaway home and Python environment for one notebook. It guards against accidents, and is no sandbox."""

import contextlib
import os
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path

import psutil

from ...connection.settings import OFFLINE

# No other variable is passed on, so no key is, whatever its name.
INHERITED = (
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONUTF8", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USER", "USERNAME"),
)
HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
TEMPORARY = ("TMPDIR", "TEMP", "TMP")
CONDAS = ("conda", "mamba", "micromamba")


def prepare(scratch: Path) -> None:
    """Make what all of a run's notebooks share."""
    (scratch / ".env").touch()  # a search upwards ends here
    # A copy, since the package itself often lies in the folder that holds the teacher's .env.
    unneeded = shutil.ignore_patterns("content", "template", ".*")
    shutil.copytree(Path(__file__).parents[2], scratch / "package" / "toolcourse", ignore=unneeded)
    (scratch / "bin").mkdir()
    for name in CONDAS:  # they can't be pointed at a virtual environment, and would change the teacher's
        script = scratch / "bin" / (f"{name}.bat" if os.name == "nt" else name)
        start = "@" if os.name == "nt" else "#!/bin/sh\n"
        script.write_text(f"{start}echo {name} is switched off during marking.\n", encoding="utf-8")
        script.chmod(0o755)


def make_python(scratch: Path, room: Path) -> Path:
    """A virtual environment that sees every package that this Python has, and keeps new ones to itself."""
    folder = room / "python"
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    extra = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    sites = [path for path in sys.path if path in (site.getusersitepackages(), *site.getsitepackages())]
    lines = [f"import site; site.addsitedir({path!a})\n" for path in (str(scratch / "package"), *extra, *sites)]
    Path(paths["purelib"], "teacher.pth").write_text("".join(lines), encoding="ascii")
    return Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")


def make_environment(scratch: Path, room: Path, python: Path) -> dict[str, str]:
    for name in ("home", "tmp"):
        (room / name).mkdir()
    programs = [python.parent, scratch / "bin", sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)]
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(HOMES, str(room / "home")),
        **dict.fromkeys(TEMPORARY, str(room / "tmp")),
        OFFLINE: "1",
        "PYTHON_DOTENV_DISABLED": "1",
        "PATH": os.pathsep.join(map(str, programs)),
        # Whichever pip or uv a cell starts, it installs here.
        "VIRTUAL_ENV": str(python.parents[1]),
        "PIP_PYTHON": str(python),
        "UV_PYTHON": str(python),
        "PIP_REQUIRE_VIRTUALENV": "1",  # a pip too old to know PIP_PYTHON then refuses
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_INPUT": "1",
    }


def end_processes(kernel: psutil.Process, room: Path) -> None:
    """End what the kernel started. One that has outlived its parent is known by the home that it inherited."""
    started = []
    with contextlib.suppress(psutil.Error):
        started += kernel.children(recursive=True)
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            is_younger = process != kernel and process.create_time() >= kernel.create_time()
            if is_younger and process.environ().get("HOME") == str(room / "home"):
                started.append(process)
    for process in started:
        with contextlib.suppress(psutil.Error):
            process.kill()

"""Set up the course in .venv, then open it.

python start.py            open the course in JupyterLab
python start.py test       run the tests
python start.py COMMAND    run a `toolcourse` command, such as setup or check, on my-course/
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
COPY = ROOT / "my-course"
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(requirements: str) -> None:
    """Install only when something has changed, so that a second start needs no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in (requirements, "pyproject.toml")) + os.fsencode(ROOT)
    stamp, digest = VENV / (requirements + ".installed"), hashlib.sha256(wanted).hexdigest()
    if os.path.exists(PYTHON) and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {requirements} into .venv. This takes a minute or two, once.", file=sys.stderr)
    has_pip = os.path.exists(PYTHON) and any(VENV.glob("*/pip*"))
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
        sys.exit("Python could not make .venv. On Debian or Ubuntu, run `sudo apt install python3-venv` and try again.")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements], cwd=ROOT):
        sys.exit("The install failed; the reason is above. Check your network, then run this again.")
    stamp.write_text(digest)


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    install("requirements.txt")
    folder, toolcourse = None, ["toolcourse", "--course", str(COPY)]
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        command, folder = ["pytest", "-n", "auto", *arguments[1:]], ROOT
    elif not arguments or arguments[0].startswith("--") and arguments[0] != "--help":
        command = [*toolcourse, "lab", *arguments]
    else:
        command = [*toolcourse, *arguments]
        needs_copy = arguments[0] not in ("lab", "init", "serve", "diagnose", "--help", "-h")
        if needs_copy and not COPY.exists() and subprocess.call([PYTHON, "-m", *toolcourse, "init"], stdout=sys.stderr):
            return 2
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program that we hand over to
    return subprocess.call([PYTHON, "-m", *command], cwd=folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

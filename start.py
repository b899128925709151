"""Set up the course in .venv, then open it.

python start.py            open the course in JupyterLab
python start.py test       run the tests
python start.py COMMAND    run a `toolcourse` command, such as setup or check, on my-course/
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
COPY = ROOT / "my-course"
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
OLDEST_PYTHON = (3, 15)
PIP_INSTALL = [PYTHON, "-m", "pip", "install", "--only-binary", ":all:"]  # wheels only, so no compiler is ever started
DISK_FULL = (
    "The disk is full. The course needs about 1 GB, here and in the temporary folder. Make room, then run this again."
)


def disk_is_full() -> bool:
    return shutil.disk_usage(ROOT).free < 50_000_000


def index_lists(name: str, version: str) -> bool:
    """pip words a missing wheel and a missing index alike. Only its longest output shows the files that it passed over."""
    command = [*PIP_INSTALL, "-vv", "--dry-run", "--no-deps", "--no-input", "--retries", "0", f"{name}=={version}"]
    output = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    return f"-{version}-" in output or f"-{version}.tar.gz" in output


def explain(errors: str) -> str:
    """Say why pip failed, and what to do next."""
    errors = re.sub(r"WARNING: Retrying.*", "", errors)  # a retry may have worked
    if re.search(r"No space left|not enough space|quota exceeded", errors) or disk_is_full():
        return DISK_FULL
    missing = re.search(r"No matching distribution found for ([\w.-]+)==([\w.]+)", errors)
    if missing and index_lists(*missing.groups()):
        python = subprocess.check_output([PYTHON, "--version"], text=True).strip()
        return (
            f"{missing[1]} {missing[2]} has no wheel (a ready-built package) for {python} on this computer.\n"
            "The course installs on 64-bit Python 3.15, on the systems that README.md lists under Limits.\n"
            f"Delete {VENV}, then run this again with that Python."
        )
    if re.search(
        r"No matching distribution|Max retries|timed out|Connection broken|HTTP error|incomplete-download", errors
    ):
        return (
            "The package index could not be reached, or does not have the package named above.\n"
            "Check your network, and any proxy or index that pip is set to use. Then run this again."
        )
    return f"The install failed; pip's reason is above. To start afresh, delete {VENV} and run this again."


def check_python() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"The course needs Python 3.15 or later, and {sys.executable} is {sys.version.split()[0]}.\n"
            "Install it from python.org, then run this again with `python3.15` (on Windows, `py -3.15`)."
        )


def venv_is_usable() -> bool:
    """It is not if it is missing or half made, or if an older Python made it."""
    check = f"import pip, sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    return os.path.exists(PYTHON) and subprocess.run([PYTHON, "-c", check], capture_output=True).returncode == 0


def added_packages() -> list:
    """What someone has asked pip to put in .venv, beside the course's own packages."""
    lists = [ROOT / stamp.stem for stamp in VENV.glob("*.installed")] + [ROOT / "requirements.txt"]
    pins = [line for path in lists if path.exists() for line in path.read_text().splitlines()]
    ours = {"pip", "setuptools", "toolcourse", *(pin.partition("==")[0] for pin in pins)}
    folders = [mark.parent.name for mark in VENV.glob("**/site-packages/*.dist-info/REQUESTED")]
    return sorted({re.sub(r"[_.]", "-", folder.partition("-")[0].lower()) for folder in folders} - ours)


def make_venv() -> None:
    added = added_packages()
    if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
        if disk_is_full():
            sys.exit(DISK_FULL)
        sys.exit("Python could not make .venv. On Debian or Ubuntu, run `sudo apt install python3-venv` and try again.")
    if added:
        listing = VENV / "earlier-packages.txt"
        listing.write_text("\n".join(added) + "\n")
        print(
            f"The old .venv did not suit this Python, so it was made anew. It also held: {', '.join(added)}.\n"
            f'If your notebooks need those, run: "{PYTHON}" -m pip install -r "{listing}"',
            file=sys.stderr,
        )


def install(requirements: str) -> None:
    """Install only when something has changed, so that a second start needs no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in (requirements, "pyproject.toml")) + os.fsencode(ROOT)
    stamp, digest = VENV / (requirements + ".installed"), hashlib.sha256(wanted).hexdigest()
    if os.path.exists(PYTHON) and stamp.exists() and stamp.read_text() == digest:
        return
    if not venv_is_usable():
        check_python()
        make_venv()
    print(f"Installing {requirements} into .venv. This takes a minute or two, once.", file=sys.stderr)
    errors = b""
    with subprocess.Popen([*PIP_INSTALL, "--quiet", "-r", requirements], cwd=ROOT, stderr=subprocess.PIPE) as pip:
        for chunk in iter(pip.stderr.read1, b""):  # shown as it comes, since pip may be asking for a password
            sys.stderr.buffer.write(chunk)
            sys.stderr.flush()
            errors += chunk
    if pip.returncode:
        sys.exit("\n" + explain(errors.decode(errors="replace")))
    stamp.write_text(digest)


def main(arguments: list) -> int:
    if arguments[:1] == ["test"] and not (ROOT / "requirements-dev.txt").exists():
        sys.exit("The website's download has no tests. To run them, get the course's repository.")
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

"""Python for the browser: Pyodide, and one archive with the course's package and all that it needs."""

import hashlib
import json
import re
import shutil
import zipfile
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import toolcourse

from .programs import PIP, find_node_program, run

PYODIDE = "pyodide@314.0.8"  # the one that JupyterLite's kernel was made for
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
PIP_TARGET = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "--only-binary=:all:"]
MARKERS = {"sys_platform": "emscripten", "python_version": "3.14", "python_full_version": "3.14.2", "extra": ""}

# These, and what they need, come in the versions that the course is tested with.
PACKAGES = ["docstring-parser", "httpx", "ipywidgets", "jsonschema", "openai", "packaging", "python-dotenv"]
FORMAT_CHECKERS = ["rfc3339-validator", "rfc3986-validator"]
LEFT_OUT = {"jedi", "httpcore", "jupyterlab-widgets", "widgetsnbextension"}
# What only a browser needs, or has no browser wheel in the tested version.
OWN_VERSIONS = {"httpx2-jsfetch": "1.0", "micropip": "0.11.1"}
# JupyterLite would download these one by one, unless it is told that they are loaded already.
KERNEL_PACKAGES = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
# Pygments' other languages would add 1.7 MB, and tracebacks are all that it colours.
LEXERS = {"__init__", "_mapping", "python", "data"}
SITE_PACKAGES = "/lib/python3.14/site-packages"


def build(folder: Path, kernel_wheels: Path, used: dict[str, bytes], scratch: Path) -> dict:
    """Fill `folder`, which the site serves as static/pyodide. Returns the options that load it."""
    run("download Pyodide", find_node_program("npm"), "pack", PYODIDE, folder=scratch)
    shutil.unpack_archive(next(scratch.glob("pyodide-*.tgz")), scratch)
    pyodide, packages, library = scratch / "package", scratch / "packages", scratch / "library"
    _install_packages(packages, kernel_wheels)
    shutil.unpack_archive(pyodide / "python_stdlib.zip", library)

    # Compiling at each start would take longer than all the rest.
    compiler = Path(__file__).with_name("compile.mjs")
    run("compile for the browser", find_node_program("node"), compiler, scratch)
    _pack(used, packages / "toolcourse" / "packed")

    folder.mkdir(parents=True)
    for name in PYODIDE_FILES:
        shutil.copy(pyodide / name, folder)
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    (scratch / "nothing").mkdir()
    lock["packages"] = {"toolcourse": _lock_entry("toolcourse", _archive(packages, folder))}
    lock["packages"] |= {name: _lock_entry(name, _archive(scratch / "nothing", folder)) for name in KERNEL_PACKAGES}
    lock_file = folder / "pyodide-lock.json"
    lock_file.write_text(json.dumps(lock))
    return {
        "packages": list(lock["packages"]),
        "lockFileURL": f"./static/pyodide/{lock_file.name}?{_hash(lock_file)[:12]}",
        "stdLibURL": f"./static/pyodide/{_archive(library, folder).name}",
        "env": {"HOME": "/home/pyodide", "TOOLCOURSE_OFFLINE": "1", "PYTHONSTARTUP": f"{SITE_PACKAGES}/startup.txt"},
    }


def _install_packages(packages: Path, kernel_wheels: Path) -> None:
    pins = [f"{name}=={OWN_VERSIONS.get(name) or version(name)}" for name in _with_needs()]
    wheels = [next(kernel_wheels.glob(f"{name}-*.whl")) for name in ("ipykernel", "piplite", "pyodide_kernel")]
    options = ["--no-deps", "--no-compile", "--ignore-requires-python", "--target", packages, *PIP_TARGET]
    run("download the browser's packages", *PIP, "install", *options, *pins, *wheels)
    for record in [*packages.glob("*.dist-info/direct_url.json"), *packages.glob("*.dist-info/RECORD")]:
        record.unlink()  # they name folders of this computer
    for folder in ("bin", "share"):
        shutil.rmtree(packages / folder, ignore_errors=True)
    for lexer in packages.glob("pygments/lexers/*.py"):
        if lexer.stem not in LEXERS:
            lexer.unlink()
    not_needed = shutil.ignore_patterns("__pycache__", ".*", "commands", "content")
    shutil.copytree(Path(toolcourse.__file__).parent, packages / "toolcourse", ignore=not_needed)
    (packages / "startup.txt").write_text('get_ipython().extension_manager.load_extension("toolcourse.browser")\n')


def _pack(used: dict[str, bytes], folder: Path) -> None:
    """For `toolcourse.browser.plain_http`. It can't tell which folder a notebook is in, so it works in notebooks/."""
    for name, content in used.items():
        for path in {folder / name, folder / re.sub("^(exercises|solutions)/", "notebooks/", name)}:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _with_needs() -> list[str]:
    """pip would choose each package's needs for this computer, and not for a browser."""
    names = [*PACKAGES, *FORMAT_CHECKERS, *OWN_VERSIONS]
    for name in names:  # the list grows as we go
        try:
            needs = [Requirement(line) for line in requires(name) or []]
        except PackageNotFoundError:
            continue
        for need in needs:
            applies = need.marker is None or need.marker.evaluate(MARKERS)
            if applies and canonicalize_name(need.name) not in {*names, *LEFT_OUT}:
                names.append(canonicalize_name(need.name))
    return names


def _archive(source: Path, folder: Path) -> Path:
    """It is named after its content, so that no browser uses an old one from its cache."""
    draft = folder / "draft.zip"
    with zipfile.ZipFile(draft, "w") as archive:
        for path in sorted(source.rglob("*")):
            if path.is_file():
                entry = zipfile.ZipInfo(path.relative_to(source).as_posix())  # with no date
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return draft.replace(folder / f"{source.name}-{_hash(draft)[:12]}.zip")


def _lock_entry(name: str, archive: Path) -> dict:
    about = {"name": name, "version": "1", "package_type": "package", "install_dir": "site"}
    return about | {"file_name": archive.name, "sha256": _hash(archive), "depends": [], "imports": []}


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()

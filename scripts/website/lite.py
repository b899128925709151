"""JupyterLite, with a working copy of the course in it."""

import json
import os
import venv
from importlib.metadata import version
from pathlib import Path

from toolcourse.commands.workspace import DATA
from toolcourse.widgets import saved

from . import runtime
from .programs import PIP, run

TOOLS = ["jupyterlite-core==0.9.1", "jupyterlite-pyodide-kernel==0.9.0"]
KERNEL = "@jupyterlite/pyodide-kernel-extension"
AUTOSAVE_SECONDS = 2
OUR_SCRIPTS = ["lab_saving.js", "lab_tabs.js", "lab.js"]


def build(folder: Path, contents: dict[str, bytes], used: dict[str, bytes], scratch: Path) -> None:
    """`contents` go in the file browser. `used` are those among them that code reads."""
    python = _install_tools(scratch / "tools")
    source = scratch / "source"
    for name, content in contents.items():
        path = source / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_for_this_kernel(content) if path.suffix == ".ipynb" else content)

    kernel_wheels = scratch / "tools" / "share" / "jupyter" / "labextensions" / KERNEL / "static" / "pypi"
    options = runtime.build(source / "static" / "pyodide", kernel_wheels, used, scratch)
    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": options}
    config = {"appName": "Tool Calling, Step by Step", "exposeAppInBrowser": True}
    # Otherwise each visit would reopen every notebook of the last one, and start a Python for each.
    config |= {"enableMemoryStorage": True, "workspacesStorageDrivers": ["memoryStorageDriver"]}
    config["contentsStorageDrivers"] = ["asyncStorage"]  # IndexedDB, so that work never goes to memory
    config["litePluginSettings"] = {f"{KERNEL}:kernel": kernel}
    (source / "jupyter-lite.json").write_text(
        json.dumps({"jupyter-lite-schema-version": 0, "jupyter-config-data": config})
    )

    settings = json.loads((DATA / "lab" / "overrides.json").read_bytes())
    del settings["@jupyterlab/apputils-extension:notification"]
    settings["@jupyterlab/docmanager-extension:plugin"]["autosaveInterval"] = AUTOSAVE_SECONDS
    (source / "overrides.json").write_text(json.dumps(settings))

    only_the_lab = ["--apps=lab", "--no-unused-shared-packages", "--no-sourcemaps"]
    run(
        "build JupyterLite",
        python,
        "-m",
        "jupyterlite_core",
        "build",
        *only_the_lab,
        f"--output-dir={folder}",
        folder=source,
    )
    _add_our_script(folder / "lab" / "index.html")


def _add_our_script(page: Path) -> None:
    facts = {"view": saved.VIEW, "runAgain": saved.RUN_AGAIN, "panel": saved.PANEL.pattern.replace("(?P<", "(?<")}
    script = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in OUR_SCRIPTS)
    tag = f"<script>{{\nconst SAVED = {json.dumps(facts)};\n{script}}}</script>"  # a block keeps its names apart
    before_theirs = page.read_text(encoding="utf-8").replace("<script", f"{tag}<script", 1)
    page.write_text(before_theirs, encoding="utf-8")


def _install_tools(folder: Path) -> Path:
    """Into an environment of their own, since the site gets each JupyterLab extension that is installed beside them."""
    venv.create(folder, symlinks=os.name != "nt")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    as_tested = [f"{name}=={version(name)}" for name in ("jupyterlab-widgets", "jupyter-server")]
    run(
        "download JupyterLite",
        *PIP,
        "--python",
        python,
        "install",
        "--only-binary=:all:",
        "--no-compile",
        *TOOLS,
        *as_tested,
    )
    return python


def _for_this_kernel(content: bytes) -> bytes:
    notebook = json.loads(content)
    notebook["metadata"]["kernelspec"] = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()

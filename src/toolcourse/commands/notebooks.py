"""Find, read, write and run the course's notebooks."""

import hashlib
import json
import logging
import os
import re
import subprocess
from pathlib import Path
from typing import Any

lazy import nbformat
lazy from jupyter_client.kernelspec import KernelSpecManager
lazy from jupyter_client.manager import AsyncKernelManager
lazy from nbclient import NotebookClient
lazy from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from ..connection.presets import PRESETS
from ..connection.settings import OFFLINE
from ..errors import SetupError

FOLDERS = ("notebooks", "exercises", "solutions")
MAX_NOTEBOOK_BYTES = 100_000_000


def shipped_course() -> Path:
    """The folder that holds notebooks/: inside the package when installed from a wheel, else the checkout."""
    package = Path(__file__).parents[1]
    return package / "content" if (package / "content").is_dir() else package.parents[1]


def read(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_NOTEBOOK_BYTES:
            raise ValueError("it is over 100 MB")
        notebook = nbformat.v4.to_notebook_json(json.loads(path.read_bytes()))
        if not all(isinstance(cell.source, str) and cell.cell_type for cell in notebook.cells):
            raise ValueError("a cell has no source")
    except (OSError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise SetupError(f"{path.name} can't be read as a notebook ({error}). Save it again from JupyterLab.") from None
    return notebook


def write(notebook: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")  # an interrupt never leaves half a notebook
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)


def code_cells(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def checks_in(source: str) -> dict[str, str]:
    """Each task that the code checks, with the name of the work that it passes."""
    return dict(re.findall(r"""^\s*check\(\s*["']([\w.-]+)["']\s*,\s*(\w*)""", source, re.MULTILINE))


def text_hash(*texts: str) -> str:
    return hashlib.sha256(json.dumps([text.strip() for text in texts if text.strip()]).encode()).hexdigest()[:16]


def cells_hash(notebook: Any) -> str:
    return text_hash(*(cell.source for cell in notebook.cells))


def is_edited_exercise(path: Path) -> bool:
    """Whether this is a generated exercise in which someone has since worked."""
    try:
        notebook = read(path)
    except SetupError:
        return False  # nbval will report it
    return notebook.metadata.get("toolcourse", {}).get("hash") not in (None, cells_hash(notebook))


def offline_environment() -> dict[str, str]:
    keys = {preset.key_variable for preset in PRESETS.values()}
    return {name: value for name, value in os.environ.items() if name not in keys} | {OFFLINE: "1"}


def kernel_manager(kind: Any) -> Any:
    """A manager for a kernel of this very Python, whatever kernels the user has registered."""
    return kind(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))


def execute(notebook: Any, path: Path, environment: dict[str, str], seconds: int = 120) -> None:
    """Run every cell in a fresh kernel, in the folder of `path`, and keep the outputs in `notebook`."""
    client = NotebookClient(
        notebook,
        km=kernel_manager(AsyncKernelManager),
        timeout=seconds,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    try:
        client.execute(cwd=str(path.parent), env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise SetupError(f"{path.parent.name}/{path.name} failed, and was left as it was.\n{report}") from None
    finally:
        # nbclient takes Ctrl+C for itself and ends the kernel. Any of its tasks may then trip over that, and asyncio
        # would log a traceback for each. This attribute is the only sign that it leaves.
        if hasattr(client, "_async_cleanup_kernel_future"):
            logging.getLogger("asyncio").setLevel(logging.CRITICAL)
            raise KeyboardInterrupt from None

"""Find the user's one model process, or start it."""

import json
import platform
import re
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import filelock
import psutil

from ...errors import SetupError
from .model_file import WORKING_MEMORY, ModelFile, gigabytes, text_field
from .server import RUNNING, STATE, identity

IDLE_SECONDS = 600
START_SECONDS = 300
ANOTHER = "or choose another model or provider with `toolcourse setup`"


@dataclass(frozen=True)
class Running:
    url: str
    key: str = field(repr=False)
    file: str
    is_smollm3: bool
    pid: int
    born: float


def state_folder(cache: Path) -> Path:
    return cache / f"server-{platform.node()}"  # in a classroom, one home folder serves many computers


def running(folder: Path) -> Running | None:
    """The process that the state file names, if it is alive. Its number alone could be another program's by now."""
    try:
        told = Running(**json.loads((folder / STATE).read_bytes()))
        process = psutil.Process(told.pid)
        is_alive = abs(process.create_time() - told.born) < 2 and process.status() != psutil.STATUS_ZOMBIE
    except OSError, ValueError, TypeError, psutil.Error:
        return None
    return told if is_alive else None


def server_for(model: ModelFile) -> Running:
    if not model.path.is_file():
        cause = f"The model {model.name} is not on this computer" if model.hub else f"There is no file {model.path}"
        raise SetupError(f"{cause}. Run `toolcourse setup`, and choose local.")
    folder, wanted = state_folder(model.cache), identity(model.path)
    if (found := running(folder)) and found.file == wanted:
        return found
    if not find_spec("xllamacpp"):
        raise SetupError("What runs the local model is not installed. Run `toolcourse setup`, and choose local.")
    try:
        text_field(model.path, "general.architecture")  # a wrong file must not cost the process that is running
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with filelock.FileLock(folder / "starting.lock"):
            return _wait_for(model, folder, wanted)
    except OSError as error:
        raise SetupError(
            f"The local model can't start: {error}. Check that file's permissions and the room on its disk. "
            "TOOLCOURSE_CACHE in .env moves the course's own files to another folder."
        ) from None


def _wait_for(model: ModelFile, folder: Path, wanted: str) -> Running:
    ours, deadline = None, time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        found = running(folder)
        if found and found.file == wanted:
            return found
        if found:  # two models would need twice the memory, so ask that one to end
            (folder / STATE).unlink(missing_ok=True)
        elif ours is None and _is_free(folder / RUNNING):
            check_memory(model.path.stat().st_size)
            ours = _start(model, folder)
        elif ours is not None and ours.poll() is not None:
            raise SetupError(_why_it_ended(ours.returncode, model, folder / "server.log"))
        time.sleep(0.05)
    if ours is not None:
        ours.kill()
    raise SetupError(
        f"The local model was not ready after {START_SECONDS} s. Close other programs and notebooks, {ANOTHER}."
    )


def _is_free(lock: Path) -> bool:
    """A process holds this from before it loads the model until it has ended."""
    try:
        with filelock.FileLock(lock, blocking=False):
            return True
    except filelock.Timeout:
        return False


def check_memory(file_size: int, once_others_close: bool = False) -> None:
    memory = psutil.virtual_memory()
    # macOS compresses and swaps as needed, so what it calls available says little.
    usable = memory.total if once_others_close or sys.platform == "darwin" else memory.available
    usable += psutil.swap_memory().free
    if usable < file_size + WORKING_MEMORY:
        advice = (
            "Choose a smaller model or another provider" if once_others_close else f"Close some programs, {ANOTHER}"
        )
        raise SetupError(
            f"The model needs about {gigabytes(file_size + WORKING_MEMORY)} of memory, and this computer has "
            f"{gigabytes(usable)} to give. {advice}."
        )


def _start(model: ModelFile, folder: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", f"{__package__}.server", str(model.path), str(folder), str(IDLE_SECONDS)]
    # Apart from this kernel, so that interrupting or restarting it leaves the model to the others.
    apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=apart,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    return process


def _why_it_ended(status: int, model: ModelFile, log: Path) -> str:
    said = log.read_text(encoding="utf-8", errors="replace")
    if status == -9 or re.search("to allocate|bad_alloc|MemoryError|map segment|temporarily unavailable", said):
        return (
            f"The local model was stopped while it loaded, probably for lack of memory. Close some programs, {ANOTHER}."
        )
    if status in (-4, 0xC000001D):  # an illegal instruction
        return "This processor is too old for the local model. Choose another provider with `toolcourse setup`."
    if "No space left" in said:
        return f"The disk that holds {log.parent} is full. Make room, and try again."
    errors = re.findall(r"^[\d.]+ E (.+)", said, re.MULTILINE)
    cause = errors[0] if errors else said.strip().rpartition("\n")[2]
    return (
        f"{model.path} could not be loaded. If it is damaged, delete it and fetch it again, {ANOTHER}.\n"
        f"{log} says: {cause[:300] or f'nothing; the exit status was {status}'}"
    )

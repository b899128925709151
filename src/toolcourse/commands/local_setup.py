"""What `toolcourse setup` does for the provider `local`: say what it takes, install, download, and try a call."""

import importlib
import importlib.metadata
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import openai
from packaging.requirements import Requirement

from ..connection.course import Course
from ..connection.local import download
from ..connection.local.launcher import check_memory
from ..connection.local.model_file import WORKING_MEMORY, ModelFile, gigabytes, text_field
from ..errors import SetupError, explanation
from ..examples import PYPI_TOOL

QUESTION = "What is the latest version of httpx?"


def fetch(model: ModelFile, agrees: Callable[[str], bool]) -> None:
    """Nothing is installed or downloaded before the user has seen its size and agreed."""
    hub, missing = None if model.path.is_file() else model.hub, _missing_packages()
    if not hub:
        text_field(model.path, "general.architecture")  # refuses a file of another kind
    if missing:
        print(
            f"To install: {' and '.join(one.name for one in missing)}, about 130 MB on disk, to run and fetch a model."
        )
    if hub and not hub.size:
        if missing:  # it takes one of them to ask for the model's size
            _confirm(agrees)
            _install(missing)
        hub, missing = download.looked_up(hub), []

    size = hub.size if hub else model.path.stat().st_size
    if hub:
        left = download.left_to_fetch(hub, model.path)
        amount = gigabytes(size) if left == size else f"{gigabytes(size)}, of which {1 - left / size:.0%} is here"
        print(f"To download: {hub.file} ({amount}), from {hub.repo} on the Hugging Face Hub.")
        download.check_disk(hub, model.path)
    print(f"Downloads and the model's log are kept in {model.cache}.")
    print(f"While it runs, the model needs about {gigabytes(size + WORKING_MEMORY)} of memory.")
    check_memory(size, once_others_close=True)
    if missing or hub:
        _confirm(agrees)
    if missing:
        _install(missing)
    if hub:
        download.download(hub, model.path)


def _confirm(agrees: Callable[[str], bool]) -> None:
    if not agrees("Go on?"):
        raise SetupError("Nothing was downloaded.")


def _missing_packages() -> list[Requirement]:
    """Those of the optional extra `local`, as pyproject.toml lists it."""
    missing = []
    for requirement in map(Requirement, importlib.metadata.requires("toolcourse") or []):
        if str(requirement.marker) != 'extra == "local"':
            continue
        try:
            is_there = importlib.metadata.version(requirement.name) in requirement.specifier
        except importlib.metadata.PackageNotFoundError:
            is_there = False
        if not is_there:
            missing.append(requirement)
    return missing


def _install(packages: list[Requirement]) -> None:
    wanted = [f"{one.name}{one.specifier}" for one in packages]
    print("Installing.", flush=True)
    # Wheels only, so that no compiler is ever started.
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary", ":all:", *wanted]
    if subprocess.call(command, stdin=subprocess.DEVNULL):
        raise SetupError(
            "The install failed; the reason is above. Check your network and the room on your disk. There are wheels "
            "for Linux, macOS 13 or later, and Windows except on Arm; elsewhere, choose ollama. Without pip, install "
            f"these yourself, then run this again: {' '.join(map(repr, wanted))}"
        )
    importlib.invalidate_caches()


def try_a_call(course: Course) -> None:
    print(f"Asking it, with one tool on offer: {QUESTION}", flush=True)
    started = time.perf_counter()
    request: dict[str, Any] = {"messages": [{"role": "user", "content": QUESTION}], "tools": [PYPI_TOOL]}
    try:
        response = course.client.chat.completions.create(model=course.model, temperature=0, max_tokens=200, **request)
    except openai.APIError as error:
        raise SetupError(explanation(error) or f"{course.model} refused the request: {error.message[:300]}") from None
    calls = [f"{call.function.name} {call.function.arguments}" for call in response.choices[0].message.tool_calls or []]
    outcome = (
        f"called {calls[0][:200]}" if calls else "answered without the tool, so it may be a poor fit for the course"
    )
    print(f"After {time.perf_counter() - started:.0f} s it {outcome}.")

"""`toolcourse setup`: ask who should answer, try one request, and write the one `.env` that counts."""

import getpass
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from ..connection.course import open_course
from ..connection.env_file import OURS, clone_around, files_with_settings, find_env_file, read_env_file, typed_path
from ..connection.presets import PRESETS, Preset
from ..connection.probe import say_hello
from ..connection.settings import OFFLINE, is_offline, settings_from
from ..errors import SetupError
from . import local_setup
from .notebooks import FOLDERS
from .saving_settings import keep_out_of_git, refuse_if_in_git, save

PROVIDER, MODEL, BASE_URL = "TOOLCOURSE_PROVIDER", "TOOLCOURSE_MODEL", "TOOLCOURSE_BASE_URL"
DATA = "TOOLCOURSE_DATA"
PATHS = ("TOOLCOURSE_RECORDING", "TOOLCOURSE_RECORD_TO", "TOOLCOURSE_CACHE")


def setup(course: Path) -> int:
    course = course.resolve()
    path = (clone_around(course) or course) / ".env"
    others = _other_files(course, path)
    saved = _settings_so_far(course, path, others)
    print(f"Settings are kept in {path}.")

    print("For a real model with no key and no other program, choose local.")
    present = saved.get(PROVIDER, "").lower()
    provider = _ask(f"Provider ({', '.join(PRESETS)})", present if present in PRESETS else "practice").lower()
    if provider not in PRESETS:
        raise SetupError(f"Choose one of: {', '.join(PRESETS)}. Nothing was saved.")
    preset = PRESETS[provider]
    chosen = {PROVIDER: provider} | (_ask_about(provider, preset, saved) if preset.is_live else {})
    values = saved | chosen
    if any(name.endswith("API_KEY") and value for name, value in values.items()):
        refuse_if_in_git(path)
    given = {name: value for name, value in [*os.environ.items(), *chosen.items()] if value}
    label = _try_out(values | given, path.parent)

    keep_out_of_git(path)
    key_set_aside = [name for name, value in chosen.items() if name.endswith("API_KEY") and not value]
    if others:
        own = read_env_file(path) if path.is_file() else {}
        save(path, {}, retire=[name for name, value in own.items() if saved.get(name) != value])
        save(path, saved)
    model_set_aside = [MODEL] if values.get(MODEL) != saved.get(MODEL) else []  # it may be a long path
    save(path, values, retire=key_set_aside + model_set_aside)
    for other in others:
        held = read_env_file(other)
        # What has moved is removed, since a working copy may be handed in. What another file overruled stays as a comment.
        save(other, dict.fromkeys(OURS, ""), retire=[name for name in held if held[name] != saved.get(name)])
        print(f"{other} held settings too. They were moved to {path}.")

    print(f"Answering: {label}.\nOne request worked. Saved in {path}; run a notebook's first cell again to use it.")
    if chosen.get(OFFLINE) == "":
        print(f"{OFFLINE} was removed from that file, since it would have kept the stand-in answering.")
    if preset.note:
        print(preset.note)
    overriding = [name for name, value in chosen.items() if os.environ.get(name) not in (None, "", value)]
    for name in dict.fromkeys([*overriding, *([OFFLINE] if preset.is_live and is_offline(os.environ) else [])]):
        print(f"{name} is also set in your environment, which wins over .env. Unset it, then restart JupyterLab.")
    return 0


def _other_files(course: Path, path: Path) -> list[Path]:
    """Files nearer to the notebooks, which would be read in place of `path`."""
    found = [file for name in FOLDERS for file in files_with_settings(course / name, path.parent)]
    return [file for file in dict.fromkeys(found) if file.resolve() != path.resolve()]


def _settings_so_far(course: Path, path: Path, others: list[Path]) -> dict[str, str]:
    """Those of all the files together. The one nearest to the notebooks was in use, so it wins."""
    files = [file for file in (path, *reversed(others)) if file.is_file()]
    if not files and (above := find_env_file(course)):
        files = [above]
    saved: dict[str, str] = {}
    for file in files:
        values = read_env_file(file)
        if values.get(BASE_URL, saved.get(BASE_URL)) != saved.get(BASE_URL):
            saved.pop("TOOLCOURSE_API_KEY", None)  # it belongs to the other address
        for name, value in values.items():
            is_moved_path = name in PATHS and file != path
            saved[name] = typed_path(value, file.parent).as_posix() if is_moved_path else value
    return saved


def _ask(prompt: str, default: str = "") -> str:
    return input(f"{prompt} [{default}]: " if default else f"{prompt}: ").strip() or default


def _ask_about(provider: str, preset: Preset, saved: dict[str, str]) -> dict[str, str]:
    """The answers, where "" removes a setting. What this provider doesn't read stays, for a return to the last one."""
    chosen = {OFFLINE: ""} if is_offline(saved) else {}
    is_the_same = saved.get(PROVIDER, "").lower() == provider
    if preset.is_run_by_us:
        return chosen | _ask_about_local(preset, saved)
    if not preset.base_url:
        chosen[BASE_URL] = _ask("Base URL, such as http://127.0.0.1:8080/v1", saved.get(BASE_URL, "")).rstrip("/")
        is_the_same = chosen[BASE_URL] == saved.get(BASE_URL, "").rstrip("/")
    elif not preset.is_hosted and not is_the_same:
        chosen[BASE_URL] = ""
    # A saved address outlasts a change of provider, and the model's name doesn't.
    was_for_another = saved.get(PROVIDER, "").lower() in PRESETS.keys() - {provider, "practice"}
    model = _ask("Model", saved.get(MODEL, preset.model) if is_the_same and not was_for_another else preset.model)
    chosen[MODEL] = "" if model == preset.model else model  # so that a newer preset applies

    if name := preset.key_variable:
        prompt = f"{name} (hidden; leave empty {'to keep the present one' if name in saved else 'for none'}): "
        if key := (getpass.getpass(prompt) if sys.stdin.isatty() else input(prompt)).strip():
            chosen[name] = key
        elif name in saved and not preset.is_hosted and not is_the_same and not _may_send_saved_key(chosen[BASE_URL]):
            chosen[name] = ""
            print("The saved key will stay in the file, as a comment.")
    return chosen


def _ask_about_local(preset: Preset, saved: dict[str, str]) -> dict[str, str]:
    print("Press Enter for the model in brackets, or give the path of a .gguf file, or owner/repository/file.gguf.")
    earlier = saved.get(MODEL, "")
    was_for_local = saved.get(PROVIDER, "").lower() == "local" or ("/" in earlier and ".gguf" in earlier.lower())
    default = earlier if earlier and was_for_local else preset.model
    model = _ask("Model", default).strip("'\"")  # file managers put a path in quotes
    for typed in (model, re.sub(r"\\(\W)", r"\1", model)):  # or a backslash before each space or bracket
        if typed != earlier and os.path.isfile(path := typed_path(typed, Path.cwd())):
            model = Path(os.path.abspath(path)).as_posix()
    print("The tools can ask the live PyPI and GitHub, or small samples of them, which need no network.")
    data = _ask("Tool data (live, sample)", saved.get(DATA, "live")).lower().removesuffix("s")
    if data not in ("live", "sample"):
        raise SetupError("Choose live or sample. Nothing was saved.")
    return {MODEL: "" if model == preset.model else model, DATA: "" if data == "live" else data}


def _agrees(question: str) -> bool:
    return _ask(f"{question} (yes, no)", "yes").lower() in ("y", "yes")


def _may_send_saved_key(url: str) -> bool:
    try:
        return _ask(f"The saved key may be another server's. Send it to {url}? (yes, no)", "no").lower() in ("y", "yes")
    except EOFError:
        return False


def _try_out(values: dict[str, str], folder: Path) -> str:
    """Send one request with these settings, and return who answered."""
    try:
        settings = replace(settings_from(values, folder), data="sample", record_to=None)
        if settings.model_file:
            local_setup.fetch(settings.model_file, _agrees)
            course = open_course(settings)
            local_setup.try_a_call(course)
        else:
            course = open_course(settings)
            say_hello(settings, course.client, **course.thinking(False))
    except SetupError as error:
        raise SetupError(f"{error}\nNothing was saved in .env.") from None
    return course.label

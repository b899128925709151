"""`toolcourse setup`: ask who should answer, try one request, and write `.env`."""

import getpass
import os
import sys
from dataclasses import replace
from pathlib import Path

import dotenv
import openai

from ..connection.course import open_course
from ..connection.live import explain
from ..connection.presets import PRESETS
from ..connection.settings import read_env_file, settings_from
from ..errors import SetupError


def _ask(prompt: str, default: str = "") -> str:
    return input(f"{prompt} [{default}]: " if default else f"{prompt}: ").strip() or default


def _ask_key(name: str) -> str:
    prompt = f"{name} (hidden; leave empty to keep the present one, or for none): "
    return (getpass.getpass(prompt) if sys.stdin.isatty() else input(prompt)).strip()


def setup(folder: Path) -> int:
    path = folder / ".env"
    saved = read_env_file(path) if path.exists() else {}
    provider = _ask(f"Provider ({', '.join(PRESETS)})", "practice").lower()
    chosen = {"TOOLCOURSE_PROVIDER": provider, "TOOLCOURSE_MODEL": "", "TOOLCOURSE_BASE_URL": ""}
    if provider in PRESETS and provider != "practice":
        preset = PRESETS[provider]
        if provider == "custom":
            chosen["TOOLCOURSE_BASE_URL"] = _ask("Base URL, such as http://127.0.0.1:8080/v1")
        model = _ask("Model", preset.model)
        chosen["TOOLCOURSE_MODEL"] = "" if model == preset.model else model  # so that a newer preset applies
        if preset.key_variable and (key := _ask_key(preset.key_variable)):
            chosen[preset.key_variable] = key
        elif provider == "custom" and saved.get("TOOLCOURSE_BASE_URL") != chosen["TOOLCOURSE_BASE_URL"]:
            chosen["TOOLCOURSE_API_KEY"] = ""  # the old key belongs to the old address

    settings = replace(settings_from(saved | dict(os.environ) | chosen, path.parent), data="sample", record_to=None)
    try:
        course = open_course(settings)
        question = [{"role": "user", "content": "Say hello in three words."}]
        course.client.chat.completions.create(model=course.model, messages=question, **course.thinking(False))  # type: ignore[arg-type]
    except (openai.APIError, SetupError) as error:
        why = explain(error, settings) if isinstance(error, openai.APIError) else error
        raise SetupError(f"{why} Nothing was saved.") from None

    path.touch(mode=0o600)
    path.chmod(0o600)
    for name, value in chosen.items():
        if value or name in saved:
            dotenv.set_key(path, name, value, quote_mode="auto")
    print(f"One request to {course.label} worked. Saved in {path}; run a notebook's first cell again to use it.")
    for name in (name for name, value in chosen.items() if os.environ.get(name) not in (None, "", value)):
        print(f"{name} is also set in your environment, which wins over .env. Unset it, then restart JupyterLab.")
    return 0

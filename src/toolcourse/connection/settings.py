"""Read who should answer, from `.env` and the environment."""

import io
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import dotenv.parser

from ..errors import SetupError
from .presets import PRESETS

OFFLINE = "TOOLCOURSE_OFFLINE"  # set for tests and marking: the stand-in answers, whatever else is set
NAMES = ("PROVIDER", "MODEL", "DATA", "BASE_URL", "API_KEY", "PYPI_URL", "RECORDING", "RECORD_TO")


@dataclass(frozen=True)
class Settings:
    provider: str = "practice"
    model: str = "practice"
    data: str = "sample"
    base_url: str = ""
    key: str = field(default="", repr=False)
    pypi_url: str = ""
    recording: Path | None = None
    record_to: Path | None = None


def find_env_file() -> Path | None:
    """The nearest `.env`, from the working folder upwards."""
    return next((path for folder in (Path.cwd(), *Path.cwd().parents) if (path := folder / ".env").is_file()), None)


def read_env_file(path: Path) -> dict[str, str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError("The .env file is not UTF-8 text. Save it again as UTF-8.") from None
    values = {}
    for line in dotenv.parser.parse_stream(io.StringIO(text)):
        ours = re.search("TOOLCOURSE|API_KEY|\0", line.original.string, re.IGNORECASE)  # other programs share the file
        if ours and (line.error or (line.key and (line.value is None or not line.key.isidentifier()))):
            # The line itself may hold a key, so it is not shown.
            raise SetupError(f"Line {line.original.line} of .env is not NAME=value. Correct it, and save as UTF-8.")
        if line.key:
            values[line.key.upper()] = (line.value or "").strip()
    for name in values:
        if name.startswith("TOOLCOURSE_") and name.removeprefix("TOOLCOURSE_") not in NAMES and name != OFFLINE:
            raise SetupError(f"{name} in .env is not a setting. Use TOOLCOURSE_ and one of: {', '.join(NAMES)}.")
    return values


def load_settings(provider: str | None = None) -> Settings:
    """Read afresh on every call, so that running the first cell again picks up a change. The environment wins."""
    if provider == "practice" or os.environ.get(OFFLINE, "0") not in ("", "0"):
        return Settings()
    env_file = find_env_file()
    saved = read_env_file(env_file) if env_file else {}
    values = saved | {name: value.strip() for name, value in os.environ.items() if value.strip()}
    if provider is not None and provider != values.get("TOOLCOURSE_PROVIDER", provider).lower():
        for name in ("TOOLCOURSE_MODEL", "TOOLCOURSE_BASE_URL"):  # they were chosen for another provider
            values.pop(name, None)
    values["TOOLCOURSE_PROVIDER"] = provider or values.get("TOOLCOURSE_PROVIDER", "")
    return settings_from(values, env_file.parent if env_file else Path.cwd())


def settings_from(values: dict[str, str], folder: Path) -> Settings:
    given = {name: values.get(f"TOOLCOURSE_{name}", "") for name in NAMES}
    provider = given["PROVIDER"].lower() or "practice"
    if provider == "replay":
        if not given["RECORDING"]:
            raise SetupError("To replay, set TOOLCOURSE_RECORDING in .env to a file made by `toolcourse record`.")
        return Settings(provider, recording=folder / Path(given["RECORDING"]).expanduser())
    if provider not in PRESETS:
        shown = repr(provider) if len(provider) <= 20 else "that long name"  # a key pasted on the wrong line
        raise SetupError(
            f"There is no provider called {shown}. Set TOOLCOURSE_PROVIDER to one of: {', '.join(PRESETS)}, replay."
        )
    preset = PRESETS[provider]
    data = given["DATA"].lower() or ("sample" if provider == "practice" else "live")
    if data not in ("sample", "live"):
        raise SetupError("TOOLCOURSE_DATA must be sample or live. Correct it in .env, or remove it.")
    model = preset.model if provider == "practice" else given["MODEL"] or preset.model
    # A hosted preset's address can't be changed, so its key goes nowhere else.
    base_url = (given["BASE_URL"] if provider in ("custom", "ollama") else "") or preset.base_url
    key = values.get(preset.key_variable or "", "")
    if provider == "custom" and not (model and base_url):
        raise SetupError("The custom provider needs TOOLCOURSE_BASE_URL and TOOLCOURSE_MODEL. Run `toolcourse setup`.")
    for name, url in (("BASE_URL", base_url), ("PYPI_URL", given["PYPI_URL"])):
        if url and not re.fullmatch(r"https?://(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?(/[^\s?#]*)?", url):
            raise SetupError(
                f"TOOLCOURSE_{name} must look like http://host:port/path, with no password or query in it."
            )
    if preset.key_variable and not key and provider != "custom":
        raise SetupError(f"{provider} needs a key. Run `toolcourse setup`, or put {preset.key_variable}=... in .env.")
    if not re.fullmatch(r"[!-~]*", key):
        raise SetupError(f"{preset.key_variable} holds a space or an unusual character. Paste the key again, alone.")
    record_to = folder / Path(given["RECORD_TO"]).expanduser() if given["RECORD_TO"] else None
    return Settings(provider, model, data, base_url.rstrip("/"), key, given["PYPI_URL"], record_to=record_to)

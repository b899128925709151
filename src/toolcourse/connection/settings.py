"""Who should answer, by `.env` and the environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import SetupError
from .env_file import NAMES, find_env_file, read_env_file, typed_path
from .presets import PRESETS, Preset

if TYPE_CHECKING:
    from .local.model_file import ModelFile

API_KEY = "TOOLCOURSE_API_KEY"  # unlike a hosted provider's key, it belongs to an address that can change
OFFLINE = "TOOLCOURSE_OFFLINE"  # the stand-in answers, whatever else is set; tests and marking set it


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
    model_file: ModelFile | None = None  # for local

    @property
    def preset(self) -> Preset:
        return PRESETS[self.provider]

    @property
    def is_live(self) -> bool:
        return self.recording is None and self.preset.is_live


def is_offline(values: Mapping[str, str]) -> bool:
    return values.get(OFFLINE, "").strip().lower() not in ("", "0", "false", "no", "off")


def load_settings(provider: str | None = None, folder: Path | None = None) -> Settings:
    """Read afresh on every call, so that running the first cell again picks up a change. The environment wins."""
    if provider == "practice" or is_offline(os.environ):
        return Settings()
    folder = (folder or Path.cwd()).resolve()
    env_file = find_env_file(folder)
    saved = read_env_file(env_file) if env_file else {}
    values = saved | {name: value.strip() for name, value in os.environ.items() if value.strip()}
    if is_offline(values):
        return Settings()
    if provider is not None and provider != values.get("TOOLCOURSE_PROVIDER", provider).lower():
        for name in ("TOOLCOURSE_MODEL", "TOOLCOURSE_BASE_URL"):  # they were chosen for another provider
            values.pop(name, None)
    values["TOOLCOURSE_PROVIDER"] = provider or values.get("TOOLCOURSE_PROVIDER", "")
    settings = settings_from(values, env_file.parent if env_file else folder)
    is_saved_key = settings.key and settings.preset.key_variable == API_KEY and not os.environ.get(API_KEY)
    if is_saved_key and settings.base_url != saved.get("TOOLCOURSE_BASE_URL", settings.base_url).rstrip("/"):
        raise SetupError(
            f"TOOLCOURSE_BASE_URL in your environment names another server than {env_file} does, so the key saved there "
            f"was not sent. Unset that variable, or set {API_KEY} in the environment too."
        )
    return settings


def settings_from(values: Mapping[str, str], folder: Path) -> Settings:
    """`folder` is what the paths among them are relative to."""
    given = {name: values.get(f"TOOLCOURSE_{name}", "") for name in NAMES}
    provider = given["PROVIDER"].lower() or "practice"
    if provider == "replay":
        if not given["RECORDING"]:
            raise SetupError("To replay, set TOOLCOURSE_RECORDING in .env to a file made by `toolcourse record`.")
        return Settings(provider, recording=typed_path(given["RECORDING"], folder))
    if provider not in PRESETS:
        shown = repr(provider) if len(provider) <= 20 else "that long name"  # a key pasted on the wrong line
        raise SetupError(
            f"There is no provider called {shown}. Set TOOLCOURSE_PROVIDER to one of: {', '.join(PRESETS)}, replay."
        )

    preset = PRESETS[provider]
    data = given["DATA"].lower() or ("live" if preset.is_live else "sample")
    if data not in ("sample", "live"):
        raise SetupError("TOOLCOURSE_DATA must be sample or live. Correct it in .env, or remove it.")
    model, base_url = preset.model, preset.base_url
    if preset.is_live:
        model = given["MODEL"] or model
    file = None
    if preset.is_run_by_us:
        from .local.model_file import model_file  # the other providers' first cell doesn't pay for it

        file = model_file(model, folder, given["CACHE"])
        model = file.name
    elif preset.is_live and not preset.is_hosted:
        base_url = given["BASE_URL"] or base_url
        if not (model and base_url):
            raise SetupError(f"{provider} needs TOOLCOURSE_BASE_URL and TOOLCOURSE_MODEL. Run `toolcourse setup`.")
    for name, url in (("BASE_URL", base_url), ("PYPI_URL", given["PYPI_URL"])):
        if url and not re.fullmatch(r"https?://(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?(/[^\s?#]*)?", url):
            raise SetupError(
                f"TOOLCOURSE_{name} must look like http://host:port/path, with no password or query in it."
            )

    key = values.get(preset.key_variable or "", "")
    if preset.is_hosted and not key:
        raise SetupError(f"{provider} needs a key. Run `toolcourse setup`, or put {preset.key_variable}=... in .env.")
    if not re.fullmatch(r"[!-~]*", key):
        raise SetupError(f"{preset.key_variable} holds a space or an unusual character. Paste the key again, alone.")
    record_to = typed_path(given["RECORD_TO"], folder) if given["RECORD_TO"] else None
    return Settings(
        provider, model, data, base_url.rstrip("/"), key, given["PYPI_URL"], record_to=record_to, model_file=file
    )

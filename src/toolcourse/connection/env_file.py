"""Find and read the one `.env` that counts."""

import io
import os
import re
from pathlib import Path

import dotenv.parser

from ..errors import SetupError
from .presets import PRESETS

NAMES = ("PROVIDER", "MODEL", "DATA", "BASE_URL", "API_KEY", "PYPI_URL", "RECORDING", "RECORD_TO", "CACHE", "OFFLINE")
OURS = {f"TOOLCOURSE_{name}" for name in NAMES} | {one.key_variable for one in PRESETS.values() if one.key_variable}


def clone_around(folder: Path) -> Path | None:
    """The cloned or unpacked course that this folder is in. Its `.env` serves its working copy too."""
    return next(
        (one for one in (folder, *folder.parents) if (one / "start.py").is_file() and (one / "notebooks").is_dir()),
        None,
    )


def files_with_settings(folder: Path, top: Path) -> list[Path]:
    """Each `.env` with settings of ours, from `folder` up to `top`, and in the working copy there. Innermost first."""
    folders = [one for one in (folder, *folder.parents) if one.is_relative_to(top) and one != top]
    paths = dict.fromkeys(one / ".env" for one in (*folders, top / "my-course", top))
    return [path for path in paths if path.is_file() and read_env_file(path)]


def find_env_file(folder: Path) -> Path | None:
    clone = clone_around(folder)
    files = files_with_settings(folder, clone) if clone else []
    if any(read_env_file(path) != read_env_file(files[0]) for path in files):
        said = [
            f"{path} ({read_env_file(path).get('TOOLCOURSE_PROVIDER', '')[:12] or 'no provider'})" for path in files
        ]
        raise SetupError(
            f"These settings disagree, and only one file can count: {' and '.join(said)}. "
            "Run `toolcourse setup`, which joins them, or delete one."
        )
    above = [one / ".env" for one in (folder, *folder.parents)]
    found = next((path for path in (*files, *above) if path.is_file()), None)
    for misnamed in (path.with_name(".env.txt") for path in above[:3] if not found):  # as Notepad saves it
        if misnamed.is_file() and read_env_file(misnamed):
            raise SetupError(f"{misnamed} holds settings, but is not read under that name. Rename it to .env.")
    return found


def read_env_file(path: Path) -> dict[str, str]:
    """Our settings in the file, which other programs may share."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"Can't read {path}: {error.strerror}. Check its permissions.") from None
    values = {}
    for line in dotenv.parser.parse_stream(io.StringIO(text)):
        ours = re.search("TOOLCOURSE|API_KEY|\0", line.original.string, re.IGNORECASE)
        if ours and (line.error or (line.key and (line.value is None or not line.key.isidentifier()))):
            # The line itself may hold a key, so it is not shown.
            raise SetupError(f"Line {line.original.line} of {path} is not NAME=value. Correct it, and save as UTF-8.")
        if line.key:
            values[line.key.upper()] = (line.value or "").strip()
    for name in values:
        if name.startswith("TOOLCOURSE_") and name not in OURS:
            raise SetupError(f"{name} in {path} is not a setting. Use TOOLCOURSE_ and one of: {', '.join(NAMES)}.")
    return {name: value for name, value in values.items() if name in OURS and value}


def typed_path(text: str, folder: Path) -> Path:
    """A path as it is typed in a shell, with `~` or `$HOME`. What can't be filled in stays as it is."""
    return folder / os.path.expanduser(os.path.expandvars(text))

"""Write `.env`, so that no line of it is lost and git can't publish a key."""

import contextlib
import io
import os
import subprocess
from collections.abc import Collection
from pathlib import Path

import dotenv.parser

from ..errors import SetupError


def _git_says_yes(path: Path, *question: str) -> bool:
    with contextlib.suppress(OSError):  # git may not be installed
        return subprocess.run(["git", *question, "--", path.name], cwd=path.parent, capture_output=True).returncode == 0
    return False


def refuse_if_in_git(path: Path) -> None:
    path = path.resolve()
    if _git_says_yes(path, "ls-files", "--error-unmatch"):
        raise SetupError(
            f"git tracks {path}, so a key in it would go into your next commit. "
            f"In that folder, run `git rm --cached {path.name}`, then this again. Nothing was saved."
        )


def keep_out_of_git(path: Path) -> None:
    """Also where there is no repository yet, since `git init` may come later."""
    path = path.resolve()
    ignore = path.with_name(".gitignore")
    before = ignore.read_bytes() if ignore.exists() else b""
    lines, name = before.splitlines(), os.fsencode(path.name)
    # The last line that could be about it decides, and one with "!" lets a file back in.
    deciding = [line for line in lines if line == name or (line.startswith(b"!") and line != b"!.env.example")]
    is_listed = deciding[-1:] == [name]
    if not is_listed and not _git_says_yes(path, "check-ignore", "--quiet"):
        with ignore.open("ab") as file:
            file.write((b"\n" if before and not before.endswith(b"\n") else b"") + name + b"\n")
        print(f"Added {path.name} to {ignore}, so that git leaves it out.")


def save(path: Path, values: dict[str, str], retire: Collection[str] = ()) -> None:
    """Set these values, where "" removes one. The names to `retire` stay in the file, as comments."""
    path = path.resolve()  # a link stays a link
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    lines, left = [], dict(values)
    for line in dotenv.parser.parse_stream(io.StringIO(text)):
        name, original = (line.key or "").upper(), line.original.string
        blank_lines = original[: len(original) - len(original.lstrip())]
        if name in retire:
            lines.append(f"{blank_lines}# {original.strip()}\n")
        elif name in values:
            lines.append(blank_lines + _line(name, left.pop(name, "")))
        else:
            lines.append(original if original.endswith("\n") else original + "\n")
    lines += [_line(name, value) for name, value in left.items()]

    draft = path.with_name(f"{path.name}.part")
    try:
        draft.touch(mode=0o600)
        draft.write_text("".join(lines), encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _line(name: str, value: str) -> str:
    if not value:
        return ""
    if value.isalnum():
        return f"{name}={value}\n"
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"{name}='{escaped}'\n"

"""Which file a model's name stands for, and what that file says about itself."""

import mmap
import os
import re
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from ...errors import SetupError
from ..env_file import typed_path
from ..presets import PRESETS

_PART = r"\w[\w.+-]*"
_HUB_NAME = re.compile(rf"(?P<repo>{_PART}/{_PART})/(?P<file>({_PART}/)*{_PART}\.gguf)", re.ASCII)
_HUB_LINK = re.compile(r"(?:https?://)?(?:[^/]+/)?(?P<repo>[^/]+/[^/]+)/(?:blob|resolve)/main/(?P<file>[^?]+)(\?.*)?")
WORKING_MEMORY = 1_400_000_000  # bytes beside the weights: a full context, and the prompts that are cached


@dataclass(frozen=True)
class OnHub:
    repo: str
    file: str
    revision: str = "main"
    size: int = 0  # this and the hash are asked of the hub, unless they are pinned
    sha256: str = ""


DEFAULT = OnHub(
    repo="ggml-org/SmolLM3-3B-GGUF",
    file="SmolLM3-Q4_K_M.gguf",
    revision="4965cb60b150737b68a0408c36aeefb65078f894",
    size=1_915_305_312,
    sha256="8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e",
)


@dataclass(frozen=True)
class ModelFile:
    path: Path
    cache: Path  # the folder for downloads, and for the files of the process
    hub: OnHub | None = None

    @property
    def name(self) -> str:
        return short_name(self.path)


def short_name(path: Path) -> str:
    """What the notebooks call a model. A path would put the user's folders into outputs and recordings."""
    return path.stem if path.suffix.lower() == ".gguf" else path.name


def model_file(name: str, folder: Path, own_cache: str = "") -> ModelFile:
    """`name` is a path, relative to `folder`, or a file on the hub."""
    cache = typed_path(own_cache, folder).resolve() if own_cache else user_cache_path("toolcourse", False)
    path = typed_path(name, folder)
    if os.path.isfile(path):  # unlike the method, it takes a name that is too long for a file
        return ModelFile(path.absolute(), cache)
    if link := _HUB_LINK.fullmatch(name):
        name = f"{link['repo']}/{link['file']}"
    found = _HUB_NAME.fullmatch(name.removeprefix("hf.co/"))  # as Ollama writes it
    if found and not os.path.isdir(path.parent):  # in a folder that exists, it is a mistyped path
        hub = OnHub(found["repo"], found["file"])
        if (hub.repo, hub.file) == (DEFAULT.repo, DEFAULT.file):
            hub = DEFAULT
        return ModelFile(cache / "models" / name, cache, hub)
    if os.path.isdir(path):
        cause = f"{path} is a folder"
    elif name.lower().endswith(".gguf") and "://" not in name:
        cause = f"There is no file {path}"
    else:
        cause = f"{name[:80]!r} doesn't name a GGUF file"
    raise SetupError(
        f"{cause}. For local, TOOLCOURSE_MODEL is the path of a .gguf file, or one on the Hugging Face Hub, written as "
        f"owner/repository/file.gguf. The usual one is {PRESETS['local'].model}."
    )


def text_field(path: Path, key: str) -> str:
    """A text from a GGUF file's header, or "". The `gguf` library would first parse the whole vocabulary, for seconds."""
    # A field is its key's length, its key, the number of its type (8 for text), its length, and its text.
    opening = len(key).to_bytes(8, "little") + key.encode() + (8).to_bytes(4, "little")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise SetupError(f"{path} is not a GGUF file. Download the model again, in that format.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            place = content.find(opening, 0, 100_000_000)
            if place < 0:
                return ""
            content.seek(place + len(opening))
            length = int.from_bytes(content.read(8), "little")
            return content.read(min(length, 1_000_000)).decode(errors="replace")


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, size / 1e6):.0f} MB"

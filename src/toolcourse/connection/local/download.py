"""Fetch a model from the hub. The hub's own library starts a broken download from nothing, so this one is ours."""

import errno
import hashlib
import re
import shutil
from dataclasses import replace
from pathlib import Path

import filelock
import httpx
import httpx2
from tqdm import tqdm

from ...errors import SetupError
from ..clients import http_client
from .model_file import OnHub, gigabytes

BY_HAND = "Or fetch the file another way, and give its path as the model."
CHECK = "Check your network, and any mirror in HF_ENDPOINT."
RESUME = "Run `toolcourse setup` again, and the download goes on from where it stopped."


def _address(hub: OnHub) -> str:
    from huggingface_hub import hf_hub_url  # part of the extra, which may have been installed a moment ago

    return hf_hub_url(hub.repo, hub.file, revision=hub.revision)


def looked_up(hub: OnHub) -> OnHub:
    """The same file, with the size and the hash that the hub gives for it."""
    from huggingface_hub import get_hf_file_metadata
    from huggingface_hub.errors import HfHubHTTPError

    if re.search(r"-\d+-of-\d+\.gguf$", hub.file):
        raise SetupError(f"{hub.file} is one part of a model. Download all its parts, and give the first one's path.")
    try:
        found = get_hf_file_metadata(_address(hub), token=False, timeout=30)
    except HfHubHTTPError as error:
        raise _refused(hub, error.response.status_code) from None
    except (httpx.HTTPError, httpx2.HTTPError, OSError, ValueError) as error:
        raise SetupError(f"Can't ask the hub about it ({error!s:.200}). {CHECK} {BY_HAND}") from None
    if not found.size or not re.fullmatch("[0-9a-f]{64}", found.etag or ""):
        raise SetupError(f"The hub gives no size and hash for {hub.file}. Check your network and the name. {BY_HAND}")
    return replace(hub, revision=found.commit_hash or hub.revision, size=found.size, sha256=str(found.etag))


def _refused(hub: OnHub, status: int) -> SetupError:
    if status in (401, 403, 404):
        cause = "Check the name. It may also need an account, or your network may block the hub."
    else:
        cause = "Try again in a few minutes."
    return SetupError(f"The hub answered {status} for {hub.repo}/{hub.file}. {cause} {BY_HAND}")


def _part(hub: OnHub, path: Path) -> Path:
    """Named by the hash, so that the start of one version is never joined to the end of another."""
    return path.with_name(f"{path.name}.{hub.sha256[:12]}.part")


def left_to_fetch(hub: OnHub, path: Path) -> int:
    part = _part(hub, path)
    return max(0, hub.size - (part.stat().st_size if part.exists() else 0))


def check_disk(hub: OnHub, path: Path) -> None:
    nearest = next(folder for folder in path.parents if folder.exists())
    if shutil.disk_usage(nearest).free < left_to_fetch(hub, path):
        raise _disk_full(hub, path)


def _disk_full(hub: OnHub, path: Path) -> SetupError:
    return SetupError(
        f"The disk has no room for {gigabytes(left_to_fetch(hub, path))} more in {path.parent}. Make room, or set "
        "TOOLCOURSE_CACHE in .env to a folder on another disk. Then run `toolcourse setup` again."
    )


def download(hub: OnHub, path: Path) -> None:
    """`path` appears only once the file is whole and its hash is right."""
    part = _part(hub, path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_name(f"{path.name}.lock"), blocking=False):
            if path.exists():  # another setup finished it while this one waited for an answer
                return
            if left_to_fetch(hub, path):
                _fetch_the_rest(hub, part)
            if left_to_fetch(hub, path):
                raise SetupError(f"The download ended early. {RESUME}")
            _check_hash(hub, part)
            part.replace(path)
    except filelock.Timeout:
        raise SetupError("Another `toolcourse setup` is downloading this model. Wait for it to finish.") from None
    except httpx.HTTPError as error:
        raise SetupError(f"The download failed ({type(error).__name__}). {CHECK} {RESUME}") from None
    except KeyboardInterrupt:
        print(f"\nStopped. {RESUME}")
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _disk_full(hub, path) from None
        raise SetupError(
            f"Can't write to {path.parent}: {error.strerror}. Set TOOLCOURSE_CACHE in .env to another folder."
        ) from None


def _fetch_the_rest(hub: OnHub, part: Path) -> None:
    address = _address(hub)
    have = part.stat().st_size if part.exists() else 0
    headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
    with (
        http_client(address, timeout=60) as client,
        client.stream("GET", address, headers=headers, follow_redirects=True) as response,
    ):
        if response.status_code not in (200, 206):
            raise _refused(hub, response.status_code)
        if response.headers.get("content-type", "").startswith("text/html"):
            raise SetupError(f"A web page came in place of the model. Sign in to your network. {RESUME}")
        if response.status_code == 200:  # a mirror that can't resume sends it all
            have = 0
        with (
            part.open("ab" if have else "wb") as file,
            tqdm(total=hub.size, initial=have, unit="B", unit_scale=True, desc=Path(hub.file).name) as bar,
        ):
            for chunk in response.iter_bytes():
                bar.update(file.write(chunk))
                if file.tell() > hub.size:  # it can't be the right file, and must not fill the disk
                    break


def _check_hash(hub: OnHub, part: Path) -> None:
    print("Checking its hash.", flush=True)
    with part.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != hub.sha256:
        part.unlink()
        raise SetupError(
            f"What arrived is not {hub.file}: its SHA-256 is wrong, so it was deleted. Run `toolcourse setup` again. "
            "If this happens twice, check any mirror in HF_ENDPOINT."
        )

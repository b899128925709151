"""Sample PyPI and GitHub: a few dozen packages and repositories, in the shapes of the real APIs."""

import json
import re
import zlib
from collections import deque
from functools import cache
from pathlib import Path
from typing import Any

from .server import Response

RENAMED = {"kennethreitz/requests": "psf/requests", "tiangolo/fastapi": "fastapi/fastapi", "ambv/black": "psf/black"}
RATE_LIMITED = {"sample/rate-limited": 403, "sample/too-many-requests": 429}
BLOCKED = "sample/blocked"  # a 403 that is not the rate limit
LAST_REQUEST = "tqdm/tqdm"  # it is found, with no requests remaining
THROTTLED = "sample-throttled"  # as a package's name, it gets a 429
OUTAGE = "sample-outage"  # as a package or as a repository's name, it gets a 503
# The second index of the httpxx exercise. On the first, that name gets a 404.
LOOKALIKE, WITH_LOOKALIKE = "httpxx", "/with-lookalike"
OVER_THE_LIMIT = "API rate limit exceeded. (The offline sample always answers so for this repository.)"
ACCESS_BLOCKED = "Repository access blocked"
ONLY_A_SAMPLE = "Only the course's small offline sample was searched, so it may well exist on the real service."
requested: deque[str] = deque(maxlen=100)  # checks read this to see what a tool sent


@cache
def catalogue() -> dict[str, Any]:
    data: dict[str, Any] = json.loads((Path(__file__).parents[1] / "data" / "packages.json").read_bytes())
    return data


def respond(path: str) -> Response:
    requested.append(path)
    if THROTTLED in path:
        return Response(429, b"<h1>429 Too Many Requests</h1>", {"content-type": "text/html"})
    if OUTAGE in path:
        return Response(503, b"<h1>503 Service Unavailable</h1>", {"content-type": "text/html"})
    if match := re.fullmatch(rf"/pypi({WITH_LOOKALIKE})?/([^/]+)/json/?", path):
        return _package(match[2], index=match[1] or "")
    if match := re.fullmatch(r"/github/(?:repos/([^/]+/[^/]+)|repositories/(\d+))", path):
        return _repository((match[1] or match[2]).lower())
    return _not_found()


def _not_found(headers: dict[str, str] | None = None, **more: str) -> Response:
    body = {"message": "Not Found", **more, "sample_note": ONLY_A_SAMPLE}
    return Response(404, body, (headers or {}) | {"x-sample-note": ONLY_A_SAMPLE})


def note_on_missing(tool: str, arguments: dict[str, Any]) -> str | None:
    """What to add when a call found nothing for a package or a repository that the sample lacks.

    A request doesn't show which index the tool asked, so the note is worded to be true of either.
    """
    packages = catalogue()["packages"]
    repositories = {str(facts["repo"]).lower() for facts in packages.values()} | {*RENAMED, *RATE_LIMITED, BLOCKED}
    for parameter, value in arguments.items():
        if not isinstance(value, str) or OUTAGE in value or THROTTLED in value:
            continue
        about = f"{tool} {parameter}".lower()
        if re.fullmatch(r"[\w-]+/[\w.-]+", value) and re.search("repo|github", about):
            is_missing = value.lower() not in repositories
        elif re.fullmatch(r"\w[\w.-]*", value) and re.search("package|pkg|pypi", about) and parameter != "module":
            is_missing = _canonical(value) not in packages.keys() - {LOOKALIKE}
        else:
            continue
        if is_missing:
            return f"The course's small offline sample lacks {value}. If the tool asked that sample, {value} may still exist."
    return None


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _package(name: str, index: str) -> Response:
    canonical = _canonical(name)
    facts = catalogue()["packages"].get(canonical)
    if facts is None or (canonical == LOOKALIKE and not index):
        return _not_found()
    if name != canonical:
        return Response(301, b"", {"location": f"/pypi{index}/{canonical}/json", "content-type": "text/plain"})
    info = {key: value for key, value in facts.items() if key != "repo"}
    info["project_urls"] = {"Source": f"https://github.com/{facts['repo']}"} if facts["repo"] else None
    note = f"Offline sample, from the wheel's metadata on {catalogue()['date']}."
    return Response(200, {"info": info, "releases": {info["version"]: []}, "urls": [], "sample_note": note})


def _repository(name_or_id: str) -> Response:
    limit = {"x-ratelimit-limit": "60", "x-ratelimit-resource": "core", "x-ratelimit-reset": "1798761600"}
    if name_or_id in RATE_LIMITED:
        body = {"message": OVER_THE_LIMIT}
        return Response(
            RATE_LIMITED[name_or_id], body, limit | {"x-ratelimit-remaining": "0", "x-ratelimit-used": "60"}
        )
    limit |= {"x-ratelimit-remaining": "59", "x-ratelimit-used": "1"}
    if name_or_id == LAST_REQUEST:
        limit |= {"x-ratelimit-remaining": "0", "x-ratelimit-used": "60"}
    if name_or_id == BLOCKED:
        return Response(403, {"message": ACCESS_BLOCKED}, limit)
    if name_or_id in RENAMED:
        moved = f"/repositories/{_made_up_id(RENAMED[name_or_id])}"
        return Response(301, {"message": "Moved Permanently", "url": moved}, limit | {"location": f"/github{moved}"})
    for facts in catalogue()["packages"].values():
        if (repo := facts["repo"]) and name_or_id in (repo.lower(), str(_made_up_id(repo))):
            owner, name = repo.split("/")
            found = {"id": _made_up_id(repo), "name": name, "full_name": repo, "owner": {"login": owner}}
            found |= {"description": facts["summary"], "stargazers_count": made_up_stars(repo)}
            found["sample_note"] = "Offline sample. The star count and the id are made up."
            return Response(200, found, limit)
    return _not_found(
        limit, documentation_url="https://docs.github.com/rest/repos/repos#get-a-repository", status="404"
    )


def _made_up_id(repo: str) -> int:
    return zlib.crc32(repo.encode()) % 10**8


def made_up_stars(repo: str) -> int:
    return 1000 + _made_up_id(repo) % 49_000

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
OUTAGE = "sample-outage"  # as a package or as a repository's name, it gets a 503
# The second index of the httpxx exercise. On the first, that name gets a 404.
LOOKALIKE, WITH_LOOKALIKE = "httpxx", "/with-lookalike"
requested: deque[str] = deque(maxlen=100)  # checks read this to see what a tool sent


@cache
def catalogue() -> dict[str, Any]:
    data: dict[str, Any] = json.loads((Path(__file__).parents[1] / "data" / "packages.json").read_bytes())
    return data


def respond(path: str) -> Response:
    requested.append(path)
    if OUTAGE in path:
        return Response(503, b"<h1>503 Service Unavailable</h1>", {"content-type": "text/html"})
    if match := re.fullmatch(rf"/pypi({WITH_LOOKALIKE})?/([^/]+)/json/?", path):
        return _package(match[2], index=match[1] or "")
    if match := re.fullmatch(r"/github/(?:repos/([^/]+/[^/]+)|repositories/(\d+))", path):
        return _repository((match[1] or match[2]).lower())
    return _not_found()


def _not_found(headers: dict[str, str] | None = None, **more: str) -> Response:
    note = "This is a small offline sample. What you asked for may exist on the real service."
    return Response(404, {"message": "Not Found", **more, "sample_note": note}, headers or {})


def _package(name: str, index: str) -> Response:
    canonical = re.sub(r"[-_.]+", "-", name).lower()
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
        body = {"message": "API rate limit exceeded. (The offline sample always answers so for this repository.)"}
        return Response(
            RATE_LIMITED[name_or_id], body, limit | {"x-ratelimit-remaining": "0", "x-ratelimit-used": "60"}
        )
    limit |= {"x-ratelimit-remaining": "59", "x-ratelimit-used": "1"}
    if name_or_id == BLOCKED:
        return Response(403, {"message": "Repository access blocked"}, limit)
    if name_or_id in RENAMED:
        moved = f"/github/repositories/{_made_up_id(RENAMED[name_or_id])}"
        return Response(301, {"message": "Moved Permanently", "url": moved}, limit | {"location": moved})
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

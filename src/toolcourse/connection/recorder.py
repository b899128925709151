"""A relay that passes each request to its service, and keeps the exchanges that are fit to replay."""

import json
import os
from dataclasses import dataclass

import httpx

from ..errors import SetupError
from ..history import diagnose
from ..practice.server import Request, Response, refusal
from .failures import UNREACHABLE
from .recording import key_of
from .recording_file import RecordingFile
from .replies import in_its_place
from .secrets import UNMISTAKABLE, error_without_key, without_key
from .settings import Settings

FAULTS = "TOOLCOURSE_RECORD_FAULTS"  # a file in which `toolcourse record` is told of what could not be kept
KEPT_HEADERS = (
    "content-type",
    "location",
    "retry-after",
    "x-ratelimit-remaining",
    "x-ratelimit-reset",
    "x-sample-note",
)


@dataclass
class Recorder:
    file: RecordingFile
    services: dict[str, httpx.Client]  # by the start of a path, such as "/pypi"
    settings: Settings

    def __call__(self, request: Request) -> Response:
        try:
            # A repeated request gets its first reply, so that the requests which follow it can be replayed too.
            return self.file.find(request) or self._ask_and_keep(request)
        except httpx.HTTPError as error:
            _report(request, f"the service could not be reached ({type(error).__name__})")
            return refusal(502, "The service could not be reached while recording.", UNREACHABLE)
        except (OSError, SetupError) as error:
            _report(request, f"it could not be saved ({error})")
            return refusal(400, f"The recording could not be saved: {error}")  # not a status that is tried again

    def _ask_and_keep(self, request: Request) -> Response:
        prefix, key = "/" + request.path.split("/")[1], self.settings.key
        service = self.services[prefix]
        got = service.request(request.method, request.path.removeprefix(prefix), json=request.body)
        headers = {name: got.headers[name] for name in KEPT_HEADERS if name in got.headers}
        if "location" in headers:
            place = got.url.join(headers["location"]).path.removeprefix(service.base_url.path)
            headers["location"] = f"{prefix}/{place.lstrip('/')}"

        is_the_models, failed, text = prefix in ("/v1", "/strict"), got.status_code >= 400, got.text
        wants_stream = isinstance(request.body, dict) and bool(request.body.get("stream"))
        if (
            not failed
            and request.path.endswith("/chat/completions")
            and (other := in_its_place(text, wants_stream, key))
        ):
            if other.status != 200:
                _report(request, f"it got no finished reply, but {other.body.decode()[:200]}")
                return other
            text, headers = other.body.decode(), other.headers
        if failed and is_the_models:
            text = error_without_key(text, key)
        elif len(key) >= UNMISTAKABLE:
            text = without_key(text, key)
        response = Response(got.status_code, text.encode(), headers)

        if len(key) >= UNMISTAKABLE and key in json.dumps(request.body):
            _report(request, "the request itself holds your key")
        elif failed and not self._is_an_answer(request, got.status_code, is_the_models):
            _report(request, f"status {got.status_code}, {' '.join(text.split())[:200]}")
        else:
            return self.file.add(request, response)
        return response

    def _is_an_answer(self, request: Request, status: int, is_the_models: bool) -> bool:
        """Whether this failure would come again: no such package, or a request that a lesson breaks on purpose."""
        if not is_the_models:
            return status == 404
        is_chat = isinstance(request.body, dict) and isinstance(request.body.get("messages"), list)
        return status == 400 and is_chat and bool(diagnose(request.body, self.settings.provider))


def _report(request: Request, why: str) -> None:
    if path := os.environ.get(FAULTS):
        with open(path, "a", encoding="utf-8") as log:
            log.write(json.dumps({"key": key_of(request.path, request.body), "path": request.path, "why": why}) + "\n")

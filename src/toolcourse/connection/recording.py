"""Read a recording of a live model and its tools' traffic, and replay it with no network."""

import json
from pathlib import Path
from typing import Any

import pydantic

from ..errors import SetupError
from ..practice import STAND_IN, samples
from ..practice.files import first_fault
from ..practice.server import Request, Response, digest, refusal
from .failures import NOT_IN_RECORDING

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "data" / "recordings"


class _Exchange(pydantic.BaseModel):
    path: str
    request: Any
    status: int
    headers: dict[str, str]
    response: str


class _File(pydantic.BaseModel):
    provider: str
    model: str
    date: str
    data: str
    features: list[str]
    thinking_on: dict[str, Any]
    thinking_off: dict[str, Any]
    exchanges: list[_Exchange]


def key_of(path: str, request: Any) -> str:
    """Asking for token counts doesn't change a reply, so a recording made without them still fits."""
    if isinstance(request, dict):
        request = {name: value for name, value in request.items() if name != "stream_options"}
    return digest(path, request)


class Recording:
    """A file of exchanges, each found by its path and request. `about` says who answered, and when."""

    def __init__(self, about: dict[str, Any], exchanges: list[dict[str, Any]]) -> None:
        self.about = about
        self.exchanges = {key_of(exchange["path"], exchange["request"]): exchange for exchange in exchanges}

    @classmethod
    def load(cls, path: Path) -> Recording:
        try:
            content = json.loads(path.read_bytes())
            if isinstance(content, dict) and content.get("format") not in (FORMAT, None):
                raise ValueError(f"it has format {content['format']!r}, and this version of the course reads {FORMAT}")
            _File.model_validate(content)
        except (OSError, ValueError, RecursionError) as error:
            why = error.strerror if isinstance(error, OSError) else first_fault(error)
            why = f"it is not plain JSON ({why})" if isinstance(error, json.JSONDecodeError) else why
            raise SetupError(
                f"Can't read the recording {path}: {why}. Check the path, or make it with `toolcourse record`."
            ) from None
        return cls({key: value for key, value in content.items() if key != "exchanges"}, content["exchanges"])

    @property
    def label(self) -> str:
        who = f"{self.about['model']} ({self.about['provider']})"
        if self.about.get("stand_in", self.about["model"] == "practice"):
            who = STAND_IN
        return f"a recording of {who}, made on {self.about['date']}"

    def find(self, request: Request) -> Response | None:
        exchange = self.exchanges.get(key_of(request.path, request.body))
        if exchange is None:
            return None
        return Response(exchange["status"], exchange["response"].encode(), exchange["headers"])

    def replay(self, request: Request, way_out: str) -> Response:
        if found := self.find(request):
            return found
        if request.path.startswith(("/pypi/", "/github/")):  # a learner may look up what no recorded cell did
            return samples.respond(request.path.partition("?")[0])
        return refusal(
            400,
            f"This request isn't in the recording of {self.about['model']}. Make it the same as it was recorded, or {way_out}.",
            NOT_IN_RECORDING,
        )


def recorded(name: str) -> list[dict[str, Any]]:
    """The messages of a conversation with a real model that ships with the course. Says which model, and when."""
    names = sorted(path.stem for path in SHIPPED.glob("*.json"))
    if name not in names:
        raise ValueError(f"There is no recording named {name!r}. Choose from: {', '.join(names)}.")
    recording = Recording.load(SHIPPED / f"{name}.json")
    last = [exchange for exchange in recording.exchanges.values() if exchange["request"]][-1]
    print(f"A real model: {recording.label}.")
    return [*last["request"]["messages"], json.loads(last["response"])["choices"][0]["message"]]

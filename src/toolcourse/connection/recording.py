"""Record a live model and its tools' traffic, and replay them with no network."""

import json
import threading
from pathlib import Path
from typing import Any

import httpx
import pydantic

from ..practice.files import first_fault
from ..practice.server import App, Request, Response, digest, refusal

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "data" / "recordings"
_KEPT_HEADERS = (
    "content-type",
    "location",
    "retry-after",
    "x-ratelimit-remaining",
    "x-ratelimit-reset",
    "x-sample-note",
)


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


def _key(path: str, request: Any) -> str:
    """Asking for token counts doesn't change a reply, so a recording made without them still fits."""
    if isinstance(request, dict):
        request = {name: value for name, value in request.items() if name != "stream_options"}
    return digest(path, request)


class Recording:
    """A file of exchanges, each found by its path and request. `about` says who answered, and when."""

    def __init__(self, path: Path, about: dict[str, Any], exchanges: list[dict[str, Any]]) -> None:
        self.path, self.about = path, about
        self.exchanges = {_key(exchange["path"], exchange["request"]): exchange for exchange in exchanges}
        self._saving = threading.Lock()

    @classmethod
    def load(cls, path: Path) -> "Recording":
        try:
            content = json.loads(path.read_bytes())
            if isinstance(content, dict) and content.get("format") not in (FORMAT, None):
                raise ValueError(f"it has format {content['format']!r}, and this version of the course reads {FORMAT}")
            _File.model_validate(content)
        except (OSError, ValueError, RecursionError) as error:
            why = error.strerror if isinstance(error, OSError) else first_fault(error)
            why = f"it is not plain JSON ({why})" if isinstance(error, json.JSONDecodeError) else why
            raise ValueError(
                f"Can't read the recording {path.name}: {why}. Check the path, or make it with `toolcourse record`."
            ) from None
        return cls(path, {key: value for key, value in content.items() if key != "exchanges"}, content["exchanges"])

    @property
    def label(self) -> str:
        return f"a recording of {self.about['model']} ({self.about['provider']}), made on {self.about['date']}"

    def find(self, request: Request) -> Response | None:
        exchange = self.exchanges.get(_key(request.path, request.body))
        return exchange and Response(exchange["status"], exchange["response"].encode(), exchange["headers"]) or None

    def add(self, request: Request, response: Response) -> None:
        exchange = {"path": request.path, "request": request.body, "status": response.status}
        exchange |= {"headers": response.headers, "response": response.body.decode()}
        with self._saving:
            if self.path.exists():  # another kernel may have added to it
                self.exchanges |= Recording.load(self.path).exchanges
            self.exchanges[_key(request.path, request.body)] = exchange
            content = {"format": FORMAT, **self.about, "exchanges": list(self.exchanges.values())}
            draft = self.path.with_name(self.path.name + ".part")
            draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
            draft.replace(self.path)

    def replay(self, request: Request) -> Response:
        # Not a 404, which a tool would read as "no such package".
        return self.find(request) or refusal(
            400,
            f"This request isn't in the recording ({self.label}). Put the question and the tools back as they were, "
            "or set TOOLCOURSE_PROVIDER to practice or to a live provider.",
            "not_in_recording",
        )

    def recorder(self, services: dict[str, httpx.Client], key: str) -> App:
        """Pass each request to its service, such as "/pypi", and keep the exchange. Request headers are never kept."""

        def app(request: Request) -> Response:
            # A repeated request gets its first reply, so that the requests which follow it can be replayed too.
            if known := self.find(request):
                return known
            prefix = "/" + request.path.split("/")[1]
            service = services[prefix]
            try:
                got = service.request(request.method, request.path.removeprefix(prefix), json=request.body)
            except httpx.HTTPError as error:
                return refusal(502, f"The service could not be reached while recording ({type(error).__name__}).")
            headers = {name: got.headers[name] for name in _KEPT_HEADERS if name in got.headers}
            if "location" in headers:
                headers["location"] = (
                    prefix
                    + "/"
                    + got.url.join(headers["location"]).path.removeprefix(service.base_url.path).lstrip("/")
                )
            response = Response(
                got.status_code, (got.text.replace(key, "[key]") if len(key) > 8 else got.text).encode(), headers
            )
            if got.status_code < 400 or got.status_code in (400, 404):  # the rest are passing faults, or quote the key
                self.add(request, response)
            return response

        return app


def recorded(name: str) -> list[dict[str, Any]]:
    """The messages of a conversation with a real model that ships with the course. Says which model, and when."""
    names = sorted(path.stem for path in SHIPPED.glob("*.json"))
    if name not in names:
        raise ValueError(f"There is no recording named {name!r}. Choose from: {', '.join(names)}.")
    recording = Recording.load(SHIPPED / f"{name}.json")
    last = [exchange for exchange in recording.exchanges.values() if exchange["request"]][-1]
    print(f"A real model: {recording.label}.")
    return [*last["request"]["messages"], json.loads(last["response"])["choices"][0]["message"]]

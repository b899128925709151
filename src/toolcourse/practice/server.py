"""A small HTTP server on the loopback interface. An app is a function from a request to a response."""

import hashlib
import json
import secrets
import socketserver
import ssl
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from http.server import BaseHTTPRequestHandler
from typing import Any

import httpx
import openai

MAX_BODY = 100_000_000  # bytes


@dataclass
class Request:
    method: str
    path: str  # below the app's own address, with the query
    body: Any = None


@dataclass
class Response:
    status: int
    body: Any  # bytes are sent as they are, anything else as JSON
    headers: dict[str, str] = field(default_factory=dict)
    dropped: bool = False  # hang up before the promised end

    def encoded(self) -> tuple[dict[str, str], bytes]:
        body = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        return {"content-type": "application/json"} | self.headers, body


App = Callable[[Request], Response]


def refusal(status: int, message: str, code: str | None = None, param: str | None = None) -> Response:
    return Response(
        status, {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}}
    )


class BadRequest(Exception):
    """The sender is at fault, and gets a 400 with this text. Any other exception is our own fault, and a 500."""


@contextmanager
def reading_request() -> Iterator[None]:
    """Marks code that only takes a request apart, so that what goes wrong in it is due to the request's shape."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise BadRequest(f"The practice provider can't read this request ({error!r:.200}). Check its shape.") from error


def digest(*values: Any) -> str:
    """The same values always give the same text, so ids and look-ups are repeatable."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


class Router:
    """The apps at one address, each under a prefix of its own."""

    def __init__(self, url: str, app: App | None = None) -> None:
        self.url = url
        self.apps: dict[str, App] = {"": app} if app else {}

    def answer(self, method: str, path: str, raw: bytes) -> Response:
        prefix = "/".join(path.split("/")[:2])
        prefix = prefix if prefix in self.apps else ""
        response = _ask(self.apps.get(prefix), method, path.removeprefix(prefix), raw)
        if location := response.headers.get("location"):
            return replace(response, headers=response.headers | {"location": self.url + prefix + location})
        return response


def _ask(app: App | None, method: str, path: str, raw: bytes) -> Response:
    try:
        body = json.loads(raw) if raw else None
    except ValueError, RecursionError:
        return refusal(400, "The body of the request is not valid JSON.")
    if app is None:
        return refusal(404, "Nothing answers at this address any more. Run the cell that made this client again.")
    try:
        return app(Request(method, path, body))
    except BadRequest as error:
        return refusal(400, str(error))
    except Exception as error:  # its text stays out, because a recorder holds a key
        why = (
            f"The practice provider crashed with {type(error).__name__}. That is a bug in the course; please report it."
        )
        return Response(500, {"error": {"message": why, "type": "server_error", "param": None, "code": None}})


class Server(socketserver.ThreadingTCPServer, Router):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # on Windows it would let two servers share a port
    request_queue_size = 128

    def __init__(self, app: App | None = None, port: int = 0) -> None:
        socketserver.ThreadingTCPServer.__init__(self, ("127.0.0.1", port), _Handler)
        Router.__init__(self, f"http://127.0.0.1:{self.server_address[1]}", app)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client that hangs up is not our error
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # with it, each request takes 44 ms

    def do_GET(self) -> None:
        response = self._respond()
        headers, body = response.encoded()
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(body) + response.dropped))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection |= response.dropped

    do_POST = do_GET

    def _respond(self) -> Response:
        length = self.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY or "transfer-encoding" in self.headers:
            self.close_connection = True
            return refusal(413, "Send a body of at most 100 MB, with a Content-Length.")
        return self.server.answer(self.command, self.path, self.rfile.read(int(length)))

    def log_message(self, format: str, *args: Any) -> None:
        pass


@cache
def shared_router() -> Router:
    server = Server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def mount(app: App) -> str:
    """Serve an app from this process. Its address can't be guessed, because a recorder holds a key."""
    server, prefix = shared_router(), "/" + secrets.token_hex(12)
    server.apps[prefix] = app
    return server.url + prefix


@contextmanager
def mounted(app: App) -> Iterator[str]:
    url = mount(app)
    try:
        yield url
    finally:
        del shared_router().apps[url.removeprefix(shared_router().url)]


# These talk plain HTTP to this machine: a proxy must not see them, and loading certificates would be wasted time.
def local_http(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), timeout=30)


def local_openai(url: str) -> openai.OpenAI:
    http = openai.DefaultHttpxClient(trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return openai.OpenAI(api_key="practice", base_url=url + "/v1", http_client=http, max_retries=0)


def async_twin(client: openai.OpenAI) -> openai.AsyncOpenAI:
    """For the same address as a client from `local_openai`."""
    http = openai.DefaultAsyncHttpxClient(trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return openai.AsyncOpenAI(
        api_key=client.api_key, base_url=client.base_url, http_client=http, max_retries=client.max_retries
    )

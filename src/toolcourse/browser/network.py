"""Each HTTP client hands its requests straight to the practice provider, and reaches nothing else."""

from types import ModuleType
from typing import Any

import httpx
import httpx2

from ..practice import server
from .notices import NotInBrowser

ROUTER = server.Router("http://127.0.0.1:8000")


def install() -> None:
    server.shared_router = lambda: ROUTER  # type: ignore[assignment]
    for library in (httpx, httpx2):  # the tools use the first, and the SDK the second
        _reroute(library)


def _reroute(library: ModuleType) -> None:
    def answer(request: Any) -> Any:
        if not str(request.url).startswith(f"{ROUTER.url}/"):
            raise NotInBrowser("the network")
        response = ROUTER.answer(request.method, request.url.raw_path.decode(), request.content)
        headers, body = response.encoded()
        return library.Response(response.status, headers=headers, stream=library.ByteStream(body))

    for client in (library.Client, library.AsyncClient):
        client._init_transport = lambda _, transport=None, **options: transport or library.MockTransport(answer)

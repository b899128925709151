"""The HTTP client under a live `course.client`.

Failures arrive as errors, and without the key, so that no way of printing or saving one can show it.
"""

from collections.abc import Iterator
from typing import Any

import httpx2
import openai

from .replies import in_its_place
from .secrets import error_without_key, without_key


class ProviderClient(openai.DefaultHttpxClient):
    key = ""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = super().send(request, **options)
        headers = {
            name: value
            for name, value in response.headers.items()
            if name not in ("content-length", "content-encoding")
        }
        if response.status_code >= 400:
            response.read()
            text = error_without_key(response.text, self.key)
            return httpx2.Response(response.status_code, headers=headers, text=text, request=request)
        if response.status_code != 200 or not request.url.path.endswith("/chat/completions"):
            return response

        wants_stream, kind = bool(options.get("stream")), response.headers.get("content-type", "")
        is_whole = kind.startswith(("text/html", "application/json")) or "content-length" in response.headers
        if wants_stream and (kind.startswith("text/event-stream") or not is_whole):
            return httpx2.Response(200, headers=headers, stream=_CleanedStream(response, self.key), request=request)
        response.read()
        if other := in_its_place(response.text, wants_stream, self.key):
            return httpx2.Response(other.status, headers=other.headers, content=other.body, request=request)
        return response


class _CleanedStream(httpx2.SyncByteStream):
    """An error can also come inside a stream. It is passed on a line at a time, so that no key is cut in two."""

    def __init__(self, response: httpx2.Response, key: str) -> None:
        self.response, self.key = response, key

    def __iter__(self) -> Iterator[bytes]:
        unfinished = b""
        for chunk in self.response.iter_bytes():
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
            if end:
                yield self._cleaned(unfinished + chunk[:end])
                unfinished = b""
            unfinished += chunk[end:]
        yield self._cleaned(unfinished)

    def _cleaned(self, lines: bytes) -> bytes:
        if b'"error"' not in lines:
            return lines
        return without_key(lines.decode(errors="replace"), self.key).encode()

    def close(self) -> None:
        self.response.close()

"""The HTTP clients under a live `course.client` and `course.async_client`.

Failures arrive as errors, and without the key, so that no way of printing or saving one can show it.
"""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx2
import openai

from .replies import in_its_place
from .secrets import error_without_key, without_key


class ProviderClient(openai.DefaultHttpxClient):
    key = ""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response, wants_stream = super().send(request, **options), bool(options.get("stream"))
        if _is_judged_whole(response, wants_stream):
            response.read()
        return _checked(response, request, wants_stream, self.key)


class AsyncProviderClient(openai.DefaultAsyncHttpxClient):
    key = ""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response, wants_stream = await super().send(request, **options), bool(options.get("stream"))
        if _is_judged_whole(response, wants_stream):
            await response.aread()
        return _checked(response, request, wants_stream, self.key)


def _should_hold_a_reply(response: httpx2.Response) -> bool:
    return response.status_code == 200 and response.url.path.endswith("/chat/completions")


def _is_judged_whole(response: httpx2.Response, wants_stream: bool) -> bool:
    kind = response.headers.get("content-type", "")
    is_whole = kind.startswith(("text/html", "application/json")) or "content-length" in response.headers
    is_stream = wants_stream and (kind.startswith("text/event-stream") or not is_whole)
    return response.status_code >= 400 or (_should_hold_a_reply(response) and not is_stream)


def _checked(response: httpx2.Response, request: httpx2.Request, wants_stream: bool, key: str) -> httpx2.Response:
    headers = {
        name: value for name, value in response.headers.items() if name not in ("content-length", "content-encoding")
    }
    if response.status_code >= 400:
        text = error_without_key(response.text, key)
        return httpx2.Response(response.status_code, headers=headers, text=text, request=request)
    if not _should_hold_a_reply(response):
        return response
    if not _is_judged_whole(response, wants_stream):
        return httpx2.Response(200, headers=headers, stream=_CleanedStream(response, key), request=request)
    if other := in_its_place(response.text, wants_stream, key):
        return httpx2.Response(other.status, headers=other.headers, content=other.body, request=request)
    return response


class _CleanedStream(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """An error can also come inside a stream. It is passed on a line at a time, so that no key is cut in two."""

    def __init__(self, response: httpx2.Response, key: str) -> None:
        self.response, self.key, self.unfinished = response, key, b""

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self.response.iter_bytes():
            yield self._finished_lines(chunk)
        yield self._cleaned(self.unfinished)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self.response.aiter_bytes():
            yield self._finished_lines(chunk)
        yield self._cleaned(self.unfinished)

    def _finished_lines(self, chunk: bytes) -> bytes:
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if not end:
            self.unfinished += chunk
            return b""
        lines, self.unfinished = self.unfinished + chunk[:end], chunk[end:]
        return self._cleaned(lines)

    def _cleaned(self, lines: bytes) -> bytes:
        if b'"error"' not in lines:
            return lines
        return without_key(lines.decode(errors="replace"), self.key).encode()

    def close(self) -> None:
        self.response.close()

    async def aclose(self) -> None:
        await self.response.aclose()

"""Providers on loopback servers, and settings that name them."""

import socket
from contextlib import contextmanager

from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import Response, mounted

KEY = "sk-secret-0123456789"


def custom(url, **more):
    base = {"TOOLCOURSE_PROVIDER": "custom", "TOOLCOURSE_BASE_URL": f"{url}/v1", "TOOLCOURSE_MODEL": "practice"}
    return base | {"TOOLCOURSE_DATA": "sample"} | more


@contextmanager
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextmanager
def provider(fault=lambda request: None):
    """A server that passes for a real one. `fault` may answer a POST in its place. `.posts` holds what it was sent."""
    app, posts = practice_app(), []

    def answer(request):
        if request.path.endswith("/models"):
            return Response(200, {"data": [{"id": "practice"}]})
        if request.method == "GET":
            return app(request)
        posts.append(request.body)
        return fault(request) or app(request)

    class Address(str):
        pass

    with mounted(answer) as url:
        address = Address(url)
        address.posts = posts
        yield address

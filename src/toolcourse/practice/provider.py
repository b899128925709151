"""The practice provider as one app: four protocols and two sample services."""

import re

from . import OWNER, chat, samples
from .protocols import anthropic, gemini, responses
from .server import App, Request, Response, refusal


def practice_app(rules: str = "practice") -> App:
    """`rules` names the provider whose Chat Completions refusals and defaults apply."""

    def app(request: Request) -> Response:
        path = request.path.partition("?")[0]
        if request.method == "GET":
            if path.endswith("/models") and not path.startswith(("/pypi/", "/github/")):
                model = {"id": chat.MODEL, "object": "model", "created": 0, "owned_by": OWNER}
                return Response(200, {"object": "list", "data": [model]})
            return samples.respond(path)
        if not isinstance(request.body, dict):
            return refusal(400, "The body of the request must be a JSON object.")
        if re.fullmatch(r"(/v1|/beta)?/chat/completions", path):
            return chat.respond(request.body, rules)
        if path == "/v1/responses":
            return responses.respond(request.body)
        if path == "/v1/messages":
            return anthropic.respond(request.body)
        if named := re.fullmatch(r"/v1(?:beta)?/models/([^/]+):generateContent", path):
            return gemini.respond(request.body, model=named[1])
        known = "/v1/chat/completions, /v1/responses, /v1/messages and /v1beta/models/practice:generateContent"
        return refusal(404, f"The practice provider answers at {known}.")

    return app

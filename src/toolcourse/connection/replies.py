"""With status 200 there can still come an error, a web page, or a stream that breaks off."""

import json
import re

from ..practice.server import Response
from ..practice.stream import as_events, fragments_of
from .secrets import error_without_key

NOT_A_REPLY = "not_a_reply"


def in_its_place(text: str, wants_stream: bool, key: str) -> Response | None:
    """What the SDK should get for this body of a Chat Completions response, or None if it is fine as it is."""
    text = text.removeprefix("\ufeff")
    if re.match(r"\s*(data|event|id|retry)?:", text):
        finishes = re.findall(r'"finish_reason":\s*"(\w+)"', text)
        error = re.search(r'"error":\s*[{"].*', text)
        if finishes and "error" not in finishes and not error:
            return None
        return _failure(error[0] if error else "nothing more, before the reply had finished", key, code=None)
    try:
        choice = json.loads(text)["choices"][0]
        if not isinstance(choice["message"], dict) or choice.get("finish_reason") == "error" or choice.get("error"):
            return _failure(text, key)
    except ValueError, LookupError, TypeError, RecursionError:
        return _failure(text, key)
    # Asked for a stream, some servers send the reply whole, and the SDK would then yield nothing.
    return as_events(fragments_of(choice["message"]), choice.get("finish_reason")) if wants_stream else None


def _failure(text: str, key: str, code: str | None = NOT_A_REPLY) -> Response:
    said = " ".join(error_without_key(text, key).split())[:300] or "nothing"
    body = json.dumps({"error": {"message": said, "code": code}}).encode()
    # It may have been paid for, so the SDK is told not to try again.
    return Response(502, body, {"content-type": "application/json", "x-should-retry": "false"})

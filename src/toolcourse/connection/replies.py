"""With status 200 there can still come an error, a web page, or a stream that breaks off."""

import json
import re
from typing import Any

from .secrets import error_without_key

NOT_A_REPLY = "not_a_reply"


def is_a_reply(text: str) -> bool:
    """Whether the whole body of a Chat Completions response, streamed or not, holds a finished reply."""
    if re.match(r"\s*(data|event|id|retry)?:", text):
        finishes = re.findall(r'"finish_reason":\s*"(\w+)"', text)
        return bool(finishes) and "error" not in finishes and not re.search(r'"error":\s*[{"]', text)
    try:
        choice = json.loads(text)["choices"][0]
        return (
            isinstance(choice["message"], dict) and choice.get("finish_reason") != "error" and not choice.get("error")
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def as_error(text: str, key: str) -> tuple[int, dict[str, Any], dict[str, str]]:
    """The status, body and headers of the failure that it is. The SDK would hand it on as if it were a reply."""
    said = " ".join(error_without_key(text, key).split())[:300] or "nothing"
    # It may have been paid for, so the SDK is told not to try again.
    return 502, {"error": {"message": said, "code": NOT_A_REPLY}}, {"x-should-retry": "false"}

"""Get one whole reply from the provider, streamed or not, and say whether it can be trusted."""

import json
import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import openai

from .fragments import assemble
from .request import Request

FINISHED = {"stop", "tool_calls", "function_call", "end_turn", "tool_use", "stop_sequence", "eos", "eos_token"}
CUT_UPSTREAM = {"length", "max_tokens", "max_output_tokens"}  # a router may report these as "tool_calls"
CALL_MARKUP = re.compile(r"<tool_call>|\[TOOL_CALLS\]|<function=|<[｜|]+\s*DSML")
SENT_BACK = ("reasoning", "thinking", "thought", "extra_content")


class ProviderError(Exception):
    """The provider answered 200, but not with a reply."""


@dataclass
class Reply:
    message: dict[str, Any]  # for the history, once its calls are added
    calls: list[dict[str, Any]]
    text: str
    fault: str | None  # why this reply must not be acted on


def fetch(request: Request, body: bytes, abandoned: threading.Event) -> Reply:
    response = request.send(body)
    if not isinstance(response, openai.Stream):
        return read_choice(first_choice(response))
    with response:
        return read_choice(assemble(_choices(takewhile(lambda _: not abandoned.is_set(), response))))


def _choices(chunks: Iterable[Any]) -> Iterable[dict[str, Any]]:
    try:
        for chunk in chunks:
            for choice in chunk.get("choices") or []:  # a usage chunk has none
                if not choice.get("index"):
                    yield choice
    except (openai.APIConnectionError, json.JSONDecodeError):
        return  # A dropped stream has no finish_reason, so it will be read as cut.


def first_choice(response: Any) -> dict[str, Any]:
    if not isinstance(response, dict) or response.get("error") or not response.get("choices"):
        raise ProviderError(f"The response holds no reply: {str(response)[:500]}")
    return dict(response["choices"][0])


def read_choice(choice: dict[str, Any]) -> Reply:
    if choice.get("error"):
        raise ProviderError(f"The reply ended in an error: {str(choice['error'])[:500]}")
    received = choice.get("message") or {}
    content = received.get("content")
    if not isinstance(content, str | list | None):
        raise ProviderError(f"The reply's content is not text: {str(content)[:500]}")
    parts = content if isinstance(content, list) else [{"text": content}]
    text = "".join(part.get("text") or "" for part in parts if part.get("type", "text") == "text")
    calls = [dict(call) for call in received.get("tool_calls") or []]
    message = {"role": "assistant", "content": content}
    message |= {key: value for key, value in received.items() if key.startswith(SENT_BACK) and value is not None}

    finish = str(choice.get("finish_reason")).lower()
    if finish == "content_filter" or received.get("refusal"):
        fault = "refused"
    elif finish not in FINISHED or str(choice.get("native_finish_reason")).lower() in CUT_UPSTREAM:
        fault = "cut_off"
    elif calls:  # whatever finish_reason says
        fault = None
    elif CALL_MARKUP.search(re.sub(r"`[^`]+`", "", text)):  # quoted as code, it is only being discussed
        fault = "call_in_text"
    else:
        fault = None if text.strip() else "empty"
    return Reply(message, calls, text, fault)

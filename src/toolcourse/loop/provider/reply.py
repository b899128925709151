"""Read one reply from the provider, streamed or not, and say whether it can be acted on."""

import codecs
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..errors import ProviderError
from .fragments import Assembler
from .markup import holds_a_call
from .usage import Usage, read_usage

FINISHED = {"stop", "tool_calls", "function_call", "end_turn", "tool_use", "stop_sequence", "eos", "eos_token"}
CUT_UPSTREAM = {"length", "max_tokens", "max_output_tokens"}  # a router may report these as "tool_calls"
# Reasoning must go back unchanged. Other fields are left out, because some providers refuse their own bookkeeping.
SENT_BACK = ("reasoning", "thinking", "thought", "extra_content")


@dataclass(frozen=True)
class Reply:
    message: dict[str, Any]  # for the history, once its calls are added
    calls: list[dict[str, Any]]  # as they came
    text: str
    fault: str | None  # why this reply must not be acted on


class Incoming:
    """One response as it arrives: whole, or a chunk at a time."""

    def __init__(self) -> None:
        self.streamed = False
        self.usage: Usage | None = None
        self._whole: Any = None
        self._assembler = Assembler()
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    def add_whole(self, response: Any) -> None:
        self._whole, self.usage = response, read_usage(response)

    def add_if_whole(self, body: bytes) -> bool:
        """Asked for a stream, a server may send an error, a web page or a whole reply. Says whether this is one."""
        if not body.lstrip().startswith((b"{", b"<")):
            return False
        try:
            self.add_whole(json.loads(body))
        except ValueError:
            self.add_whole(body.decode(errors="replace"))
        return True

    def add_chunk(self, chunk: dict[str, Any]) -> str:
        """Returns the text in it."""
        if chunk.get("object") == "error":  # the SDK raises only for an "error" field
            raise ProviderError(f"The stream ended in an error: {str(chunk)[:500]}")
        self.usage = read_usage(chunk) or self.usage  # the last count covers the whole reply
        text = ""
        for choice in chunk.get("choices") or []:  # a chunk with the token counts has none
            if not choice.get("index"):  # with n=2, the second is passed over
                self._assembler.add(choice)
                text += text_of((choice.get("delta") or {}).get("content"))
        # The decoder holds back half an emoji until its other half comes.
        return self._decoder.decode(text.encode("utf-16-le", "surrogatepass")) if text else ""

    def reply(self, tool_names: Collection[str]) -> Reply:
        try:
            choice = self._assembler.finish() if self.streamed else _only_choice(self._whole)
            return _read_choice(choice, tool_names)
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
            raise ProviderError(f"The reply doesn't have the shape of Chat Completions: {error!r:.200}") from error


def may_be_whole(stream: Any) -> bool:
    return stream.response.headers.get("content-type", "").startswith(("application/json", "text/html"))


def text_of(content: Any) -> str:
    """A message's content is text, null, or a list of parts of which some are text."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type", "text") == "text")
    return str(content or "")


def _only_choice(response: Any) -> dict[str, Any]:
    if not isinstance(response, dict) or response.get("error") or not response.get("choices"):
        raise ProviderError(f"The response holds no reply: {str(response)[:500]}")
    return dict(response["choices"][0])


def _read_choice(choice: dict[str, Any], tool_names: Collection[str]) -> Reply:
    if choice.get("error"):
        raise ProviderError(f"The reply ended in an error: {str(choice['error'])[:500]}")
    received = choice.get("message") or {}
    if not isinstance(received.get("content"), str | list | None):
        raise ProviderError(f"The reply's content is not text: {str(received['content'])[:500]}")
    kept = {key: value for key, value in received.items() if key.startswith(SENT_BACK) and value is not None}
    message = _sendable({"role": "assistant", "content": received.get("content"), **kept})
    text = text_of(message["content"])
    calls = [dict(call) for call in received.get("tool_calls") or []]

    finish = str(choice.get("finish_reason")).lower()
    if finish == "content_filter" or received.get("refusal"):
        fault = "refused"
    elif finish not in FINISHED or str(choice.get("native_finish_reason")).lower() in CUT_UPSTREAM:
        fault = "cut_off"
    elif calls:  # whatever finish_reason says
        fault = None
    elif holds_a_call(text, tool_names):
        fault = "call_in_text"
    else:
        fault = None if text.strip() else "empty"
    return Reply(message, calls, text, fault)


def _sendable(message: dict[str, Any]) -> dict[str, Any]:
    """Half an emoji can arrive in JSON, but the SDK can't send it back."""
    return json.loads(json.dumps(message, ensure_ascii=False).encode("utf-8", "replace"))

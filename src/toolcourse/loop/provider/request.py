"""What each round sends, and when a request that failed is sent again."""

import copy
import inspect
import json
import random
from annotationlib import Format
from dataclasses import dataclass, replace
from typing import Any

import openai
import pydantic_core
from openai.lib import type_to_response_format_param

from ..tools.tool import Tool

MAX_RETRY_WAIT = 120  # seconds
REQUEST_OPTIONS = {"extra_headers": "headers", "extra_query": "params", "timeout": "timeout"}


@dataclass(frozen=True)
class Request:
    client: Any  # an openai.OpenAI or an openai.AsyncOpenAI
    fields: dict[str, Any]  # all but the messages
    options: dict[str, Any]

    def send(self, messages: list[dict[str, Any]]) -> Any:
        """The response as plain dicts: one, or a stream of them. Await it if the client is async.

        `post` is the SDK's plain way in. `create()` would check every message again in every round.
        """
        body = self.fields | {"messages": messages}
        # pydantic encodes a long history faster than the SDK does, but Azure's client has to read the model's name.
        is_azure = isinstance(self.client, openai.AzureOpenAI | openai.AsyncAzureOpenAI)
        is_async = isinstance(self.client, openai.AsyncOpenAI)
        return self.client.post(
            "/chat/completions",
            body=body if is_azure else None,
            content=None if is_azure else pydantic_core.to_json(body),
            options=self.options,
            cast_to=object,
            stream=bool(self.fields["stream"]),
            stream_cls=openai.AsyncStream[object] if is_async else openai.Stream[object],
        )

    def unforced(self) -> Request:
        """A model that must call in every round could never answer."""
        choice = self.fields.get("tool_choice")
        if choice in (None, "auto", "none"):
            return self
        if isinstance(choice, dict) and "allowed_tools" in choice:
            choice = choice | {"allowed_tools": choice["allowed_tools"] | {"mode": "auto"}}
        else:
            choice = "auto"
        return replace(self, fields=self.fields | {"tool_choice": choice})


def make_request(client: Any, model: str, tools: list[Tool], stream: bool, keywords: dict[str, Any]) -> Request:
    """The keywords mean what they do in `create()`."""
    create = client.chat.completions.create
    known = inspect.signature(create, annotation_format=Format.FORWARDREF).parameters if keywords else {}
    if unknown := [keyword for keyword in keywords if keyword not in known]:
        raise TypeError(f"create() has no keyword {unknown[0]!r}. Put a provider's own fields in extra_body.")

    fields: dict[str, Any] = {"model": model, "stream": stream}
    if tools:
        fields["tools"] = [tool.schema for tool in tools]
    if stream:  # or OpenAI leaves the token counts out
        fields["stream_options"] = {"include_usage": True}
    fields |= {key: value for key, value in keywords.items() if key != "extra_body" and key not in REQUEST_OPTIONS}
    fields |= keywords.get("extra_body") or {}
    fields = {key: value for key, value in fields.items() if not isinstance(value, openai.NotGiven | openai.Omit)}
    if isinstance(fields.get("response_format"), type):  # a pydantic class
        fields["response_format"] = type_to_response_format_param(fields["response_format"])
    to_json(fields)  # a value that isn't JSON is the caller's mistake, and must not pass for the provider's

    options = {ours: keywords[theirs] for theirs, ours in REQUEST_OPTIONS.items() if keywords.get(theirs)}
    options["headers"] = {"Content-Type": "application/json", **options.get("headers", {})}
    options["max_retries"] = 0  # The loop retries, because the SDK would go on doing so after the deadline.
    if client.admin_api_key:  # With no other key, `post` would send this one to any provider.
        client = copy.copy(client)
        client.admin_api_key = None
    return Request(client, fields, options)


def retry_wait(error: BaseException | None, retries_made: int) -> float | None:
    """The seconds to wait before sending again, or None if that is no use."""
    backoff: float = min(0.5 * 2**retries_made, 8) * random.uniform(0.75, 1)
    if isinstance(error, openai.APIConnectionError):
        return backoff
    if not isinstance(error, openai.APIStatusError) or error.response.headers.get("x-should-retry") == "false":
        return None
    if error.status_code < 500 and error.status_code not in (408, 409, 429):
        return None
    try:
        asked = float(error.response.headers["retry-after"])
    except KeyError, ValueError:
        return backoff
    return asked if asked <= MAX_RETRY_WAIT else None


def to_json(value: Any) -> str:
    return json.dumps(value, default=_unwrap)


def _unwrap(value: Any) -> Any:
    if isinstance(value, openai.BaseModel):
        return value.to_dict(warnings=False)
    raise TypeError(f"The request holds a {type(value).__name__}, which is not JSON. Convert it to text or a dict.")

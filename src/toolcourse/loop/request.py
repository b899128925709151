"""What each round sends."""

import inspect
import json
from typing import Any

import openai

REQUEST_OPTIONS = {"extra_headers": "headers", "extra_query": "params", "timeout": "timeout"}


class Request:
    """The fields and the SDK's options, from keywords that mean what they do in `create()`."""

    def __init__(self, client: openai.OpenAI, fields: dict[str, Any], keywords: dict[str, Any]) -> None:
        if not isinstance(client, openai.OpenAI):
            raise TypeError("`client` must be an openai.OpenAI. From async code, use `asyncio.to_thread(run, ...)`.")
        known = inspect.signature(client.chat.completions.create).parameters if keywords else {}
        if unknown := [keyword for keyword in keywords if keyword not in known]:
            raise TypeError(f"create() has no keyword {unknown[0]!r}. Put a provider's own fields in extra_body.")
        given = {key: value for key, value in keywords.items() if not isinstance(value, openai.NotGiven | openai.Omit)}
        self.options: Any = {ours: given.pop(theirs) for theirs, ours in REQUEST_OPTIONS.items() if theirs in given}
        self.options["headers"] = {"Content-Type": "application/json", **(self.options.get("headers") or {})}
        self.options |= {"params": self.options.get("params") or {}, "security": {"bearer_auth": True}}
        extra = given.pop("extra_body", None) or {}
        self.client, self.fields = client, {**fields, **given, **extra}
        self._encoded: list[bytes] = []

    def body(self, history: list[dict[str, Any]]) -> bytes:
        """A history only grows, so each message is encoded once. `create()` would walk them all every round."""
        self._encoded += map(to_json, history[len(self._encoded) :])
        return to_json(self.fields)[:-1] + b', "messages": [' + b", ".join(self._encoded) + b"]}"

    def send(self, body: bytes) -> Any:
        """The response as plain dicts: one, or a stream of them."""
        streaming: Any = {"stream": True, "stream_cls": openai.Stream[object]} if self.fields["stream"] else {}
        return self.client.post("/chat/completions", content=body, options=self.options, cast_to=object, **streaming)

    def stop_forcing(self) -> None:
        """A model that must call in every round could never answer."""
        choice = self.fields.get("tool_choice")
        if isinstance(choice, dict) and "allowed_tools" in choice:
            self.fields["tool_choice"] = choice | {"allowed_tools": choice["allowed_tools"] | {"mode": "auto"}}
        elif choice not in (None, "none"):
            self.fields["tool_choice"] = "auto"


def to_json(value: Any) -> bytes:
    return json.dumps(value, default=_unwrap).encode()


def _unwrap(value: Any) -> Any:
    if isinstance(value, openai.BaseModel):
        return value.to_dict(warnings=False)
    raise TypeError(f"The request holds a {type(value).__name__}, which is not JSON. Convert it to text first.")

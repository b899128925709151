"""Keep a client pointed at the model process, which comes back at a new address after it has ended."""

from dataclasses import replace
from functools import partial
from typing import Any

import openai

from ...errors import SetupError, explainers
from ..failures import provider_failure
from ..settings import Settings
from .launcher import Running, server_for


def _server(settings: Settings) -> Running:
    assert settings.model_file is not None
    return server_for(settings.model_file)


def started(settings: Settings) -> Settings:
    """The settings with the address and key of a process that is ready."""
    server = _server(settings)
    return replace(settings, base_url=server.url, key=server.key)


def aim(request: Any, settings: Settings) -> None:
    """A hook for every request. It costs a look at one small file, unless the process has to be started."""
    if not str(request.url).startswith(settings.base_url + "/"):  # a copy of the client, given another address
        return
    server = _server(settings)
    request.url = request.url.copy_with(port=int(server.url.rpartition(":")[2]))
    request.headers["Authorization"] = f"Bearer {server.key}"
    explainers[server.url] = partial(provider_failure, settings=settings)


def features(settings: Settings, client: openai.OpenAI) -> tuple[str, ...]:
    """Found by asking the server about the model's template, which takes no time of the model's."""
    properties: Any = client.get("/props", cast_to=object)
    if not properties["chat_template_caps"]["supports_tools"]:
        raise SetupError(
            f"{settings.model} can't call tools: its chat template has no place for them. Choose another with "
            "`toolcourse setup`."
        )
    messages = [{"role": "user", "content": "Hello."}]
    on, off = (
        client.post("/apply-template", body={"messages": messages, **switch["extra_body"]}, cast_to=object)
        for switch in (settings.preset.thinking_on, settings.preset.thinking_off)
    )
    # Whether llama.cpp holds arguments to their schema depends on the format in which a model writes its calls.
    found = {"thinking": on != off, "strict": _server(settings).is_smollm3}
    return tuple(feature for feature in settings.preset.features if found.get(feature, True))

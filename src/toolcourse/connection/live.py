"""Reach a real provider and the real services, and explain in one message why one can't be reached."""

import os
from typing import Any

import httpx
import openai

from ..errors import SetupError
from ..history import diagnose
from .presets import PRESETS
from .settings import Settings

USER_AGENT = {"User-Agent": "tool-calling-step-by-step"}


def is_local(url: str) -> bool:
    return httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")


def http_client(url: str, headers: dict[str, str] | None = None, timeout: float = 20) -> httpx.Client:
    """A proxy in the environment is used, except for this machine."""
    return httpx.Client(
        base_url=url, headers=USER_AGENT | (headers or {}), timeout=timeout, trust_env=not is_local(url)
    )


def live_pypi(settings: Settings) -> httpx.Client:
    if settings.pypi_url:
        return http_client(settings.pypi_url)
    from jupyterlab.extensions.pypi import PyPIExtensionManager  # slow to import

    return http_client(str(PyPIExtensionManager.base_url.default_value))


def live_github() -> httpx.Client:
    return http_client("https://api.github.com")


def model_client(settings: Settings) -> openai.OpenAI:
    http = openai.DefaultHttpxClient(trust_env=not is_local(settings.base_url))
    key, headers = settings.key or "none", dict[str, Any]()
    if settings.provider != "openai":  # The SDK would add these from OPENAI_ variables, and they are OpenAI's alone.
        added = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        names = ["OpenAI-Organization", "OpenAI-Project", *added]
        headers = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
        headers["Authorization"] = f"Bearer {key}"
    return openai.OpenAI(api_key=key, base_url=settings.base_url, http_client=http, default_headers=headers)


def find_features(settings: Settings, client: openai.OpenAI) -> tuple[str, ...]:
    """Make sure that the model can be used, and return what it supports. A listed model costs no tokens."""
    provider, model, features = settings.provider, settings.model, PRESETS[settings.provider].features
    probe = client.with_options(max_retries=0, timeout=20)
    sample = {"model": model, "messages": [], "tools": [{"type": "probe"}]}
    if any(problem.rule == "responses_only" for problem in diagnose(sample, provider)):
        raise SetupError(f"{model} takes tools only through the Responses API. Set TOOLCOURSE_MODEL to another model.")
    try:
        if provider == "ollama":
            shown = probe.post(
                settings.base_url.removesuffix("/v1") + "/api/show", body={"model": model}, cast_to=object
            )
            able = shown.get("capabilities", []) if isinstance(shown, dict) else []
            if "tools" not in able:
                raise SetupError(
                    f"{model} can't call tools. Set TOOLCOURSE_MODEL to one that can, such as {PRESETS[provider].model}."
                )
            return tuple(feature for feature in features if feature in able)
        if model not in _listed_models(probe):  # an alias may still work, so ask
            limit = {"max_completion_tokens" if provider == "openai" else "max_tokens": 16}
            probe.chat.completions.create(model=model, messages=[{"role": "user", "content": "Hi"}], extra_body=limit)
    except openai.APIError as error:
        raise SetupError(explain(error, settings)) from None
    return features


def _listed_models(client: openai.OpenAI) -> list[str]:
    try:
        listing = client.get("/models", cast_to=object)
    except openai.NotFoundError:
        return []
    return [entry.get("id") for entry in listing.get("data") or []] if isinstance(listing, dict) else []


def explain(error: openai.APIError, settings: Settings) -> str:
    """The provider's own text is left out, because it can quote the key."""
    provider, model, status = settings.provider, settings.model, getattr(error, "status_code", None)
    if status is None and provider == "ollama":
        return f"Ollama is not answering at {settings.base_url}. Start it with `ollama serve`, then try again."
    if status is None:
        return (
            f"Can't reach {settings.base_url}. Check the address and your network, or set TOOLCOURSE_PROVIDER=practice."
        )
    if status in (401, 403):
        name = PRESETS[provider].key_variable
        return f"{provider} refused the key in {name}. Run `toolcourse setup` with a new one. {name} in the environment wins over .env."
    if status == 404 and provider == "ollama":
        return (
            f"Ollama doesn't have {model}. Run `ollama pull {model}`, or set TOOLCOURSE_MODEL to one in `ollama list`."
        )
    if status in (400, 404, 422):
        address = (
            ", and check that TOOLCOURSE_BASE_URL ends as its docs say, often in /v1" if provider == "custom" else ""
        )
        return f"{provider} doesn't serve the model {model}; it may be retired. Set TOOLCOURSE_MODEL to a current one{address}."
    if status in (402, 429):
        return f"{provider} reports no credit or too many requests ({status}). Check your account, or wait a minute."
    return f"{provider} answered with status {status}. Try again later, or set TOOLCOURSE_PROVIDER=practice."

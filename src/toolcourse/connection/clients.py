"""HTTP clients for a real provider and the real services."""

import asyncio
import os
import urllib.request
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx
import openai

from ..errors import SetupError
from .provider_client import AsyncProviderClient, ProviderClient
from .settings import Settings

USER_AGENT = {"User-Agent": "tool-calling-step-by-step"}


def _for_address[Client](url: str, make: Callable[..., Client]) -> Client:
    """A proxy in the environment is used, except for this machine."""
    try:
        return make(trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"))
    except Exception as error:  # httpx and the SDK's httpx2 each have their own errors, and those can quote a password
        if cause := _fault_in_environment(error):
            raise SetupError(f"{cause} Correct it or unset it, then start JupyterLab again.") from None
        raise


def _fault_in_environment(error: Exception) -> str | None:
    def names(wanted: str) -> str:
        return (
            " or ".join(name for name in os.environ if name.lower() == wanted.lower()) or "your system's proxy setting"
        )

    if isinstance(error, OSError) and os.environ.get("SSL_CERT_FILE"):
        return "SSL_CERT_FILE doesn't name a file of certificates."
    proxies = urllib.request.getproxies()
    for kind in sorted(proxies.keys() & {"all", "http", "https"}):
        try:
            httpx.Proxy(proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}")
        except ValueError, httpx.InvalidURL:
            return f"The proxy in {names(f'{kind}_proxy')} must look like http://host:port or socks5://host:port."
    if "no" in proxies and type(error).__name__ == "InvalidURL":
        return (
            f"{names('no_proxy')} has an entry that can't be read. It takes host names and addresses, without brackets."
        )
    return None


def http_client(url: str, headers: dict[str, str] | None = None, timeout: float = 20) -> httpx.Client:
    headers = USER_AGENT | (headers or {})
    return _for_address(url, lambda **options: httpx.Client(base_url=url, headers=headers, timeout=timeout, **options))


def live_pypi(settings: Settings) -> httpx.Client:
    if settings.pypi_url:
        return http_client(settings.pypi_url)
    from jupyterlab.extensions.pypi import PyPIExtensionManager  # slow to import

    return http_client(str(PyPIExtensionManager.base_url.default_value))


def live_github() -> httpx.Client:
    return http_client("https://api.github.com")


def keep_aimed(http: Any, settings: Settings) -> None:
    """The local model may have ended since the last request, so each one makes sure of it."""
    if settings.preset.is_run_by_us:
        from .local.client import aim

        hook: Any = partial(aim, settings=settings)
        if isinstance(http, AsyncProviderClient):
            hook = partial(asyncio.to_thread, hook)  # a start takes seconds
        http.event_hooks["request"].append(hook)


def model_client(settings: Settings) -> openai.OpenAI:
    return openai.OpenAI(**_client_options(settings, ProviderClient))


def async_model_client(settings: Settings) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(**_client_options(settings, AsyncProviderClient))


def _client_options(settings: Settings, kind: Callable[..., Any]) -> dict[str, Any]:
    http = _for_address(settings.base_url, kind)
    http.key = settings.key
    keep_aimed(http, settings)
    key, headers = settings.key or "none", dict[str, Any]()
    if not settings.preset.gets_openai_variables:
        added = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        names = ["OpenAI-Organization", "OpenAI-Project", *added]
        headers = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
        headers["Authorization"] = f"Bearer {key}"
    return {"api_key": key, "base_url": settings.base_url, "http_client": http, "default_headers": headers}

"""Errors that the user has to set right, and that a traceback would only bury."""

from collections.abc import Callable
from typing import Any

# For each address that `connect()` has made a client for: what to say when a request to it fails, if anything.
explainers: dict[str, Callable[[Any], str | None]] = {}


class SetupError(Exception):
    """A setting, a path or a file needs fixing. The text says how."""

    def _render_traceback_(self) -> list[str]:
        return [f"SetupError: {self}"]  # IPython shows this in place of a traceback


def explanation(error: BaseException) -> str | None:
    """The cause and the fix, if a provider or a service has failed. None for an error in the learner's own code."""
    try:
        url = str(error.request.url)  # type: ignore[attr-defined]
    except AttributeError, RuntimeError:  # httpx raises the second for an error that has no request
        return None
    address = max((address for address in explainers if url.startswith(address)), key=len, default=None)
    return explainers[address](error) if address else None

"""Failures, and what the model may know of them."""

from collections.abc import Iterable
from itertools import islice

Fault = tuple[Iterable[str | int], str]  # the path to a field, and what is wrong with it


class ToolError(Exception):
    """A failure whose text is meant for the model. A write raises it only if nothing was changed."""

    def __init__(self, message: str, category: str = "tool_error") -> None:
        super().__init__(message)
        self.category = category


class ProviderError(Exception):
    """The provider answered 200, but not with a reply."""


def invalid_arguments(faults: Iterable[Fault]) -> ToolError:
    lines = []
    for path, why in islice(faults, 10):
        field = ".".join(map(str, path)) or "arguments"
        lines.append(f"{field[:80]}: {why[-200:]}")  # `why` starts with the bad value, which can be huge
    return ToolError("; ".join(lines), "invalid_arguments")


def categorise(error: BaseException) -> ToolError:
    """An exception's own text can hold a key or an address, so none of it is used."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, PermissionError):
        return ToolError("The tool was not allowed to do that.", "permission_denied")
    from_http_client = type(error).__module__.startswith(("httpx", "requests", "urllib", "aiohttp"))
    if from_http_client or isinstance(error, ConnectionError | TimeoutError):
        return ToolError("A service that the tool depends on did not answer properly.", "upstream_unavailable")
    return ToolError("The tool failed. The details were logged for the developer.", "tool_failed")

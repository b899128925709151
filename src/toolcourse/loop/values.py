"""What crosses between model and function: arguments on the way in, results and errors on the way out."""

import json
from typing import Any

import pydantic_core

from .tool import ToolError

MAX_ARGUMENTS = 4_000_000  # characters
MAX_DEPTH = 64


def parse_arguments(raw: Any) -> dict[str, Any]:
    """Read a call's arguments in any form that providers send. Never repairs broken JSON."""
    value = raw if raw is None or isinstance(raw, str) else json.dumps(raw)
    if value and len(value) > MAX_ARGUMENTS:
        raise ToolError(f"The arguments are over {MAX_ARGUMENTS:,} characters. Send less.", "invalid_arguments")
    try:
        value = pydantic_core.from_json(value.encode()) if value and value.strip() else None
        if isinstance(value, str) and value.lstrip().startswith("{"):  # encoded twice
            value = pydantic_core.from_json(value.encode())
        json.dumps(value, allow_nan=False)
    except ValueError as error:
        raise ToolError(f"The arguments are not valid JSON: {error}. Send them again.", "invalid_arguments") from None
    if not isinstance(value, dict | None):
        raise ToolError("The arguments must be a JSON object, with a field for each parameter.", "invalid_arguments")
    level: list[Any] = [value or {}]
    for _ in range(MAX_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return value or {}
    raise ToolError(f"The arguments are nested over {MAX_DEPTH} levels deep. Flatten them.", "invalid_arguments")


def result_text(value: Any, limit: int) -> str:
    """A tool's return value as text of at most `limit` characters."""
    if not isinstance(value, str):
        value = json.dumps(pydantic_core.to_jsonable_python(value, fallback=_simplified), ensure_ascii=False)
    if len(value) > limit:
        mark = f"\n[cut: the result has {len(value):,} characters]"
        value = value[: limit - len(mark)] + mark
    return str(value.encode("utf-8", "replace").decode())  # a lone surrogate can't be sent


def _simplified(value: Any) -> Any:
    for method in ("to_dict", "tolist"):  # pandas and NumPy
        if hasattr(value, method):
            return getattr(value, method)()
    if str(value) == object.__repr__(value) and hasattr(value, "__dict__"):
        return {name: field for name, field in vars(value).items() if not name.startswith("_")}
    return str(value)


def categorise(error: BaseException) -> ToolError:
    """What the model may know of an exception. Its own text can hold a token or an address, so none of it is used."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, PermissionError):
        return ToolError("The tool was not allowed to do that.", "permission_denied")
    from_http_client = type(error).__module__.startswith(("httpx", "requests", "urllib", "aiohttp"))
    if from_http_client or isinstance(error, ConnectionError | TimeoutError):
        return ToolError("A service that the tool depends on did not answer properly.", "upstream_unavailable")
    return ToolError("The tool failed. The details were logged for the developer.", "tool_failed")

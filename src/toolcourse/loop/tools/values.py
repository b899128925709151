"""Turn what a tool returned into text for the model: all of the value, and nothing else."""

import dataclasses
import enum
import inspect
import json
import math
import sqlite3
from collections import deque
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import islice
from typing import Any

import pydantic
import pydantic_core

from ..errors import ToolError

MAX_ITEMS = 1_000_000  # from a generator or a cursor, which may have no end
TOO_MANY = f"The tool was stopped after it had yielded {MAX_ITEMS:,} items. Return fewer."


class NoJsonForm(ToolError):
    """The function succeeded, but what it returned can't be sent. Unlike other ToolErrors, it leaves a write done."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The tool ran, but its result can't be shown: {why}.", "tool_failed")


class _LazyFailure(Exception):
    """A generator's code runs only as it is read, so what it raises then is the tool's own failure."""


def result_text(value: Any) -> str:
    error = value.get("error") if isinstance(value, Mapping) else None
    for returned in (value, error):
        if isinstance(returned, Exception):  # Returning an exception is the same as raising it.
            raise returned
    try:
        return _as_text(value)
    except NoJsonForm:
        if not error:
            raise
        # It is still a failure, whatever can't be shown beside it.
        return json.dumps({"error": error if isinstance(error, str) else "The tool failed."}, ensure_ascii=False)


def _as_text(value: Any) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(as_json_value(value), ensure_ascii=False)
    except NoJsonForm:
        raise
    except _LazyFailure as failure:
        raise failure.args[0] from None
    except Exception as error:  # such as a list that holds itself
        raise NoJsonForm(f"turning it into JSON raised {type(error).__name__}") from error


def _listed(items: Iterator[Any]) -> list[Any]:
    try:
        listed = list(islice(items, MAX_ITEMS))
    except Exception as error:
        raise _LazyFailure(error) from None
    if len(listed) == MAX_ITEMS:
        raise _LazyFailure(RuntimeError(TOO_MANY))
    return listed


async def collected(items: AsyncIterator[Any]) -> list[Any]:
    listed = []
    async for item in items:
        listed.append(item)
        if len(listed) == MAX_ITEMS:
            raise RuntimeError(TOO_MANY)
    return listed


def shortened(text: str, limit: int) -> str:
    if len(text) > limit:
        mark = f"\n[cut: the result has {len(text):,} characters]"
        text = text[: limit - len(mark)] + mark
    return text.encode("utf-8", "replace").decode()  # half a character can't be sent


def as_json_value(value: Any) -> Any:
    """The value in dicts, lists, text, numbers and None."""
    if isinstance(value, enum.Enum):
        return as_json_value(value.value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):  # JSON has no NaN, which in a table means "missing", and no infinity
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return _decoded(bytes(value))
    if isinstance(value, Mapping):
        return _record(value.items())
    if isinstance(value, sqlite3.Row):
        return _record(zip(value.keys(), value, strict=True))
    if hasattr(value, "_fields") and hasattr(value, "_asdict"):  # a named tuple, or a row from SQLAlchemy
        return _record(zip(value._fields, value, strict=True))
    if type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Decimal) and value.is_nan()):  # missing
        return None
    if type(value).__name__ in ("Period", "Interval") and type(value).__module__.startswith("pandas"):
        return str(value)
    if hasattr(value, "to_frame") and hasattr(value, "items"):  # a pandas Series
        return _record(value.items())
    if hasattr(value, "itertuples"):
        return _rows(value)
    if hasattr(value, "tolist"):  # NumPy, which would give a time in nanoseconds as a bare number
        is_time = getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m")
        return as_json_value((value.astype(str) if is_time else value).tolist())
    if hasattr(value, "to_dict"):
        return as_json_value(value.to_dict())
    if hasattr(value, "__pydantic_serializer__"):  # a model, whose own rules may mask or leave out a field
        return as_json_value(pydantic_core.to_jsonable_python(value, exclude=_hidden_in(value), fallback=as_json_value))
    if dataclasses.is_dataclass(value):
        return _record((name, getattr(value, name)) for name, shown in _fields_of(value).items() if shown)
    if inspect.isawaitable(value):
        raise _LazyFailure(TypeError("The result holds something that was not awaited. Is an `await` missing?"))
    if isinstance(value, Iterator):
        return [as_json_value(item) for item in _listed(value)]
    if isinstance(value, Collection):
        return [as_json_value(item) for item in value]
    try:
        return pydantic_core.to_jsonable_python(value)  # dates, decimals, paths, UUIDs and the like
    except pydantic_core.PydanticSerializationError:
        # Its attributes or its str() might hold a key, so neither stands in for it.
        raise NoJsonForm(f"the type {type(value).__name__} has no JSON form") from None


def _record(fields: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """A dict that keeps every field. A join can give two columns named "id"; the second gets its place added."""
    record: dict[str, Any] = {}
    for key, value in fields:
        key = as_json_value(key)
        name = key if isinstance(key, str) else json.dumps(key, ensure_ascii=False)
        if name in record:
            name = f"{name} ({len(record) + 1})"
        record[name] = as_json_value(value)
    return record


def _rows(frame: Any) -> list[dict[str, Any]]:
    """A pandas DataFrame, a dict for each row. Its own `to_dict()` keeps one row for each label."""
    if frame.index.names != [None] or list(frame.index) != list(range(len(frame))):
        frame = frame.reset_index(allow_duplicates=True)  # the labels say something, so they become a column
    columns = list(frame.columns)
    return [_record(zip(columns, row, strict=True)) for row in frame.itertuples(index=False, name=None)]


def _fields_of(value: Any) -> dict[str, bool]:
    """The fields of a model or a dataclass, and whether each is shown. What `repr` hides, we hide."""
    if isinstance(value, pydantic.BaseModel):
        declared: dict[str, Any] = {**type(value).model_fields, **type(value).model_computed_fields}
        extra = {name: not name.startswith("_") for name in value.model_extra or {}}
        return extra | {name: field.repr for name, field in declared.items()}
    return {field.name: field.repr and not field.name.startswith("_") for field in dataclasses.fields(value)}


def _hidden_in(value: Any) -> Any:
    """The hidden fields at any depth, in the form that pydantic's `exclude` takes."""
    inside: dict[Any, Any] = {}
    if isinstance(value, pydantic.RootModel):
        return _hidden_in(value.root)
    if isinstance(value, pydantic.BaseModel) or dataclasses.is_dataclass(value):
        for name, shown in _fields_of(value).items():
            inside[name] = _hidden_in(getattr(value, name, None)) if shown else True
    elif isinstance(value, Mapping):
        inside = {key: _hidden_in(item) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        inside = dict(enumerate(map(_hidden_in, value)))
    elif isinstance(value, Iterator) or (isinstance(value, set | frozenset | deque) and any(map(_hidden_in, value))):
        raise NoJsonForm(f"a {type(value).__name__} in a model could hold hidden fields, so it must be a list")
    return {key: hidden for key, hidden in inside.items() if hidden}


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return f"[{len(data):,} bytes of binary data, not shown]"

"""Turn what a tool returned into text for the model: all of the value, and nothing else."""

import dataclasses
import enum
import json
import math
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import pydantic
import pydantic_core

from ..errors import ToolError

MAX_ITEMS = 1_000_000  # from a generator or a cursor, which may have no end
TOO_MANY = f"The tool was stopped after it had yielded {MAX_ITEMS:,} items. Return fewer."


class NoJsonForm(ToolError):
    """The function succeeded, but what it returned can't be sent."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The tool ran, but its result can't be shown: {why}.", "tool_failed")


def result_text(value: Any) -> str:
    if isinstance(value, Iterator):  # A generator's code runs only now, so what it raises is the tool's own failure.
        value = _listed(value)
    try:
        return value if isinstance(value, str) else json.dumps(as_json_value(value), ensure_ascii=False)
    except NoJsonForm:
        raise
    except Exception as error:  # such as a list that holds itself
        raise NoJsonForm(f"turning it into JSON raised {type(error).__name__}") from error


def _listed(items: Iterator[Any]) -> list[Any]:
    listed = list(islice(items, MAX_ITEMS))
    if len(listed) == MAX_ITEMS:
        raise RuntimeError(TOO_MANY)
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
    if isinstance(value, pydantic.BaseModel):
        return as_json_value(_dumped(value))
    if dataclasses.is_dataclass(value):
        return _record((field.name, getattr(value, field.name)) for field in dataclasses.fields(value) if _shown(field))
    if type(value).__name__ in ("NAType", "NaTType"):  # missing values in pandas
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


def _dumped(model: pydantic.BaseModel) -> Any:
    hidden = _hidden_in(model)
    try:
        return model.model_dump(mode="json", by_alias=True, exclude=hidden)
    except ValueError:  # a field holds binary data, or something else that only `as_json_value` can show
        return model.model_dump(by_alias=True, exclude=hidden)


def _shown(field: dataclasses.Field[Any]) -> bool:
    return field.repr and not field.name.startswith("_")


def _hidden_in(value: Any) -> Any:
    """The hidden fields of the dataclasses inside a model, as pydantic's `exclude` takes them."""
    inside: dict[Any, Any] = {}
    if isinstance(value, pydantic.RootModel):
        return _hidden_in(value.root)
    if isinstance(value, pydantic.BaseModel):
        inside = {name: _hidden_in(field) for name, field in vars(value).items()}
    elif isinstance(value, Mapping):
        inside = {key: _hidden_in(item) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        inside = dict(enumerate(map(_hidden_in, value)))
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            inside[field.name] = _hidden_in(getattr(value, field.name)) if _shown(field) else True
    return {key: hidden for key, hidden in inside.items() if hidden}


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return f"[{len(data):,} bytes of binary data, not shown]"

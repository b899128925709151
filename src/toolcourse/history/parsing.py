"""Read the values in a file or in pasted text: JSON, JSON Lines, or what Python printed."""

import ast
import json
import os
import re
import warnings
from pathlib import Path
from typing import IO, Any

from .protocols import LANGCHAIN_TYPES

MAX_FILE_BYTES = 200_000_000
MAX_PYTHON_CHARACTERS = 5_000_000
_SPACE = re.compile(r"[\s\ufeff]*")
_WORDS = {"null": None, "true": True, "false": False, "omit": None, "NOT_GIVEN": None}
_TOO_DEEP = "The text is nested too deeply to be a conversation. Check what was saved."


def values_in(source: str | bytes | os.PathLike[str] | IO[Any]) -> list[Any]:
    """One value for a JSON document, and one for each entry of a log."""
    text = _text_of(source).lstrip("\ufeff")
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^ *```\w*", "", text)
    if not text.strip():
        raise ValueError("The file or text is empty. Put the request's JSON in it.")
    if re.match(r"[^{\[]{0,80}Error code: \d", text):
        raise ValueError("This is the provider's error. Pass the messages or the request that caused it.")
    try:
        return _json_values(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except json.JSONDecodeError as not_json:
        try:
            values = _python_values(text)
        except RecursionError, MemoryError:
            raise ValueError(_TOO_DEEP) from None
        except SyntaxError as not_python:
            raise ValueError(_why_unreadable(text, not_json, not_python)) from None
    # A printed HTTP body, b'...', has the JSON inside it.
    return [inner for value in values for inner in (values_in(value) if isinstance(value, bytes) else [value])]


def _text_of(source: str | bytes | os.PathLike[str] | IO[Any]) -> str:
    if isinstance(source, str) and (not source.strip() or "{" in source or "[" in source):
        return source
    if isinstance(source, str | os.PathLike):
        if not os.path.isfile(source):
            raise ValueError(f"{str(source)[:200]!r} is neither JSON nor a file. Check the path, or paste the JSON.")
        if os.path.getsize(source) > MAX_FILE_BYTES:
            raise ValueError("The file is over 200 MB. Save only the request that failed.")
        source = Path(source).read_bytes()
    try:
        data = source if isinstance(source, bytes) else source.read()
        if data[:1] == b"\x80":
            raise ValueError("This is a pickle, which can run code. If it is yours, pass what `pickle.load` gives.")
        return data if isinstance(data, str) else data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise ValueError("The file is not Unicode text. Save it as UTF-8.") from None


def _json_values(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False)  # pasting into a Python string turns \n into a line break
    values, position = [], 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        values.append(value)
    return values


def _python_values(text: str) -> list[Any]:
    """The text is only parsed. Nothing in it is run."""
    if len(text) > MAX_PYTHON_CHARACTERS:
        raise SyntaxError("over 5 million characters, so save it with json.dump")
    with warnings.catch_warnings(action="ignore"):  # about backslashes that only JSON knows
        statements = ast.parse(text.lstrip(" \t")).body
    return [_value_of(line.value if isinstance(line, ast.Expr | ast.Assign) else line) for line in statements]


def _value_of(node: ast.AST | None) -> Any:
    match node:
        case ast.Constant(value) | ast.UnaryOp(operand=ast.Constant(value)) if value is not ...:
            return ast.literal_eval(node) if isinstance(value, int | float) else value
        case ast.Name(name) if name in _WORDS:
            return _WORDS[name]
        case ast.List(items) | ast.Tuple(items):
            return [_value_of(item) for item in items]
        case ast.Dict(keys, values) if all(keys):
            return {str(_value_of(key)): _value_of(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(ast.Name(name), [], keywords):
            # A printed object shows None for the fields that were never set, and those are not sent.
            fields = {keyword.arg: _value_of(keyword.value) for keyword in keywords}
            fields = {key: value for key, value in fields.items() if value is not None}
            return fields | {"type": LANGCHAIN_TYPES[name]} if name in LANGCHAIN_TYPES else fields
    where = ("", getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1, "")
    raise SyntaxError("a variable, `...` or other code stands where a value should", where)


def _why_unreadable(text: str, not_json: json.JSONDecodeError, not_python: SyntaxError) -> str:
    """The reason from the parser that the text was meant for."""
    if re.search(r"""[{(]\s*('|\w+=)|=\s*\[""", text[:200]):
        where = f" at line {not_python.lineno}, column {not_python.offset}" if not_python.lineno else ""
        return f"Not a printed Python value{where}: {not_python.msg}. Pass the list itself, or its `json.dumps`."
    if not_json.pos >= len(text.rstrip()) or not_json.msg.startswith("Unterminated"):
        return f"The JSON is cut off at line {not_json.lineno}. Copy all of it, up to the last bracket."
    near = text[not_json.pos : not_json.pos + 20]
    return (
        f"Not valid JSON at line {not_json.lineno}, column {not_json.colno}, where it reads {near!r}: {not_json.msg}. "
        'Keep only the JSON, with straight quotes and no comments. In Python, paste it between r""" and """.'
    )

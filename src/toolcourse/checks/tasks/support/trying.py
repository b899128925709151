"""Call a learner's function. Whatever is then required of the result names the input."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...requiring import attempt, now_trying, require
from ...wording import shown


def parsed(text: Any) -> Any:
    """The value of JSON text, or None if it isn't that."""
    try:
        return json.loads(text) if isinstance(text, str) else None
    except ValueError:
        return None


def error_in(value: Any) -> str:
    """All the text of an error result, or "" if the value is not one."""
    if isinstance(value, dict) and value.get("error"):
        with contextlib.suppress(TypeError, ValueError):  # a model can only be sent JSON
            return json.dumps(value, ensure_ascii=False)
    return ""


def picked(value: Any, wanted: dict[str, Any]) -> Any:
    """A dict with only the keys that `wanted` has. A learner may add others."""
    return {key: value[key] for key in wanted if key in value} if isinstance(value, dict) else value


@dataclass
class Tried:
    when: str
    cause: str  # the likeliest reason for failing on this input
    value: Any
    arguments: tuple[Any, ...] = ()  # as the function left them

    def require(self, holds: Any, expected: str, *, actual: Any = ..., cause: str = "") -> None:
        """`actual` is the part to show, if not the whole value."""
        actual = self.value if actual is ... else actual
        if self.value is None and actual is None:
            cause = f"It returned None. Is a `return` missing? {cause or self.cause}"
        require(holds, when=self.when, expected=expected, actual=actual, cause=cause or self.cause)

    def gives(self, expected: Any) -> None:
        self.require((self.value == expected) is True, shown(expected))

    def gives_fields(self, expected: dict[str, Any]) -> None:
        self.require(picked(self.value, expected) == expected, shown(expected))

    def gives_error(self) -> str:
        self.require(error_in(self.value), 'a dict like {"error": "some text"}')
        return error_in(self.value)

    def gives_list(self, of: type | tuple[type, ...], expected: str) -> list[Any]:
        is_list = isinstance(self.value, list | tuple) and all(isinstance(item, of) for item in self.value)
        self.require(is_list, expected)
        return list(self.value)


def as_written(work: Any, *arguments: Any) -> str:
    return f"{getattr(work, '__name__', 'your function')}({', '.join(map(shown, arguments))})"


def _copied(value: Any) -> Any:
    """Not `deepcopy`, which fails on some exceptions, and keeps a message that stands twice as one object."""
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return type(value)(map(_copied, value)) if isinstance(value, list | tuple | set) else value


def call(work: Callable[..., Any], *arguments: Any, cause: str, about: str = "") -> Tried:
    """The function gets copies, so it can't change what it is judged against. `about` sums up a long input."""
    when, copies = as_written(work, *arguments), _copied(arguments)
    if about:
        when = f"{about}: {when}"
    return Tried(when, cause, attempt(lambda: work(*copies), when=when, cause=cause), copies)


def error_if_it_returns(work: Callable[..., Any], argument: str, *, about: str) -> Tried | None:
    """For a failure that may raise, whatever the exception. If it returns, it must return an error."""
    when = f"{about}: {as_written(work, argument)}"
    now_trying.append(when)
    try:
        tried = Tried(when, "A failure must not look like a result.", work(argument))
    except Exception:
        return None
    tried.require(error_in(tried.value), 'an exception, or a dict like {"error": "some text"}')
    return tried

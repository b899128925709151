"""Call a learner's function. Whatever is then required of the result names the input."""

import contextlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...guard import forget_what_was_printed
from ...requiring import attempt, now_trying, require
from ...starters import blanks_in
from ...wording import shown

_WHOLE = object()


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

    def require(self, holds: Any, expected: str, *, actual: Any = _WHOLE, cause: str = "") -> None:
        """`actual` is the part to show, if not the whole value."""
        actual, cause = self.value if actual is _WHOLE else actual, cause or self.cause
        if blanks_in(self.value):
            cause = "A `...` is still to be replaced."
        elif self.value is None and actual is None:
            cause += " If you didn't mean to return None, a `return` is missing."
        require(holds, when=self.when, expected=expected, actual=actual, cause=cause)

    def gives(self, expected: Any) -> None:
        self.require((self.value == expected) is True, shown(expected), cause=_other_shape(self.value, expected))

    def gives_fields(self, expected: dict[str, Any]) -> None:
        self.require(
            picked(self.value, expected) == expected, shown(expected), cause=_other_shape(self.value, expected)
        )

    def gives_error(self) -> str:
        is_error_in_another_form = not error_in(self.value) and re.search("error|message", shown(self.value), re.I)
        cause = "Return a dict with text under the key `error`." if is_error_in_another_form else ""
        self.require(error_in(self.value), 'a dict like {"error": "some text"}', cause=cause)
        return error_in(self.value)

    def gives_list(self, of: type | tuple[type, ...], expected: str) -> list[Any]:
        self.require(isinstance(self.value, list | tuple), expected, cause=_other_shape(self.value, []))
        cause = "An item of the list is not of the kind that the task describes."
        self.require(all(isinstance(item, of) for item in self.value), expected, cause=cause)
        return list(self.value)


def _other_shape(actual: Any, expected: Any) -> str:
    """What is wrong with a value's form. If that is wrong, a guess about the logic would mislead."""
    if actual is None or expected is None or error_in(actual):
        return ""
    if not isinstance(actual, type(expected)):
        return f"It has the type {type(actual).__name__} where the task asks for {type(expected).__name__}."
    if isinstance(expected, dict):
        if missing := [key for key in expected if key not in actual]:
            return f"The key {missing[0]!r} is missing."
        lists = [key for key in expected if isinstance(expected[key], list)]
        return next(filter(None, (_other_shape(actual[key], []) for key in lists)), "")
    return ""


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
    forget_what_was_printed()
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

"""How a check tries the learner's work, and says where it falls short."""

from collections import deque
from collections.abc import Callable
from typing import Any

from .wording import describe, shown

# The input being tried. With it, a timeout or a value that the check can't read names its input too.
now_trying: deque[str] = deque(maxlen=1)


class Shortfall(Exception):
    def __init__(self, details: dict[str, str], crash: BaseException | None = None) -> None:
        self.details, self.crash = details, crash


def require(holds: Any, *, when: str, expected: str, actual: Any, cause: str) -> None:
    """Fail the check unless `holds`. `expected` says in words what was wanted."""
    if not holds:
        raise Shortfall({"When": when, "Expected": expected, "Actual": shown(actual), "Likely cause": cause})


def expect(actual: Any, expected: Any, *, when: str, cause: str) -> None:
    """Fail the check unless the two are equal."""
    require((actual == expected) is True, when=when, expected=shown(expected), actual=actual, cause=cause)


def attempt(call: Callable[[], Any], *, when: str, cause: str) -> Any:
    """Return `call()`, or fail the check if it raises."""
    now_trying.append(when)
    try:
        return call()
    except NotImplementedError, Shortfall:
        raise
    except Exception as error:
        if isinstance(error, NameError) and not isinstance(error, UnboundLocalError):
            cause = "A name is not defined. Check its spelling, and run the cells above."
        details = {"When": when, "Expected": "no exception", "Actual": describe(error), "Likely cause": cause}
        raise Shortfall(details, crash=error) from None

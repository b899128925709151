"""Call a learner's tool that asks the sample PyPI or GitHub."""

import re
from typing import Any

from ....practice import samples
from .trying import Tried, call

# Valid, and not in the sample. Between them they have every kind of character that a name may hold.
UNKNOWN_PACKAGES = ("no-such-thing", "2to3.No_Such-thing")


def look_up(work: Any, name: str, *, client: str, cause: str) -> Tried:
    """A call with a valid name, which must reach the sample."""
    samples.requested.clear()
    tried = call(work, name, cause=cause)
    cause = f"This name is valid. Does your check of names refuse it? If not, ask with the `{client}` client."
    tried.require(samples.requested, "a request to the offline sample", cause=cause)
    path = samples.requested[0]
    cause = "The address is /NAME/json on PyPI, and /repos/OWNER/NAME on GitHub."
    is_known_path = re.fullmatch(r"/pypi/[^/]+/json/?|/github/repos/[^/]+/[^/]+", path)
    tried.require(
        is_known_path, "a request to an address that exists", actual=path.removeprefix(f"/{client}"), cause=cause
    )
    return tried


def own_words(error: str, name: str) -> str:
    """The letters of an error, without what it quotes. Two errors with the same ones came from the same line.

    That tells which failures a tool treats alike, in any language, without judging what it says of them.
    """
    for quoted in (name, samples.ONLY_A_SAMPLE, samples.OVER_THE_LIMIT, samples.ACCESS_BLOCKED):
        error = error.replace(quoted, "")
    return re.sub(r"[\W\d]", "", error).lower()

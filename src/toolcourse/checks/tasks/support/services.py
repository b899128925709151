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
    cause = f"This name is valid, so ask for it, with the `{client}` client from the first cell."
    tried.require(samples.requested, "a request to the offline sample", cause=cause)
    path = samples.requested[0]
    cause = "The address is /NAME/json on PyPI, and /repos/OWNER/NAME on GitHub."
    is_known_path = re.fullmatch(r"/pypi/[^/]+/json/?|/github/repos/[^/]+/[^/]+", path)
    tried.require(
        is_known_path, "a request to an address that exists", actual=path.removeprefix(f"/{client}"), cause=cause
    )
    return tried

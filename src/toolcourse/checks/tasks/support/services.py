"""Call a learner's tool that asks the sample PyPI or GitHub."""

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
    return tried

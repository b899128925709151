"""The faults, in the order in which a learner meets them."""

from dataclasses import replace

from . import calls, endings, results, streams, writes

_WHOLE = {case.name: case for module in (calls, endings, results, writes) for case in module.CASES}
# A loop often has a second path for streams, and each of these tries a guard that it may lack.
_ALSO_STREAMED = (
    "A field has the wrong type",
    "Empty and missing ids",
    "An answer cut by the token limit",
    "The model never stops",
    "The provider stalls",
    "One payment is approved and the next is not",
    "The same write in another spelling",
)

CASES = [
    *_WHOLE.values(),
    *streams.CASES,
    *(
        replace(_WHOLE[name], name=f"{name}, in a stream", keywords={"stream": True} | _WHOLE[name].keywords)
        for name in _ALSO_STREAMED
    ),
]

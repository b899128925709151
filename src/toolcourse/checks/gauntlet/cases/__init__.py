"""The faults, in the order in which a learner meets them."""

from . import calls, endings, results, streams, writes

CASES = [*calls.CASES, *endings.CASES, *results.CASES, *writes.CASES, *streams.CASES]

"""What a valid Chat Completions conversation is, and what is wrong with one that isn't."""

from typing import Any

from .message_rules import message_problems
from .problem import Problem, Problems
from .reading import read_request
from .request_rules import PROVIDERS, request_problems

__all__ = ["Problem", "Problems", "diagnose"]


def diagnose(history_or_request: Any, provider: str | None = None) -> Problems:
    """List what a provider would refuse in a history or a request, each with its repair.

    Takes a list of messages (dicts or SDK objects), a request body, either as JSON text, or the path of a JSON file.
    With no provider, only the universal rules apply.
    """
    if provider is not None and provider not in PROVIDERS:
        raise ValueError(
            f"No rules for the provider {provider!r}. Leave it out, or use one of: {', '.join(PROVIDERS)}."
        )
    request = read_request(history_or_request)
    found = [*request_problems(request, provider), *message_problems(request, provider)]
    return Problems(sorted(found, key=lambda problem: -1 if problem.index is None else problem.index))

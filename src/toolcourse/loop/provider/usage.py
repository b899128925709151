"""Count the tokens that a run uses."""

from dataclasses import dataclass
from typing import Any

from .request import to_json

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


def read_usage(response: Any) -> Usage | None:
    if not isinstance(response, dict) or not isinstance(response.get("usage"), dict):
        return None
    counts = {name: count for name, count in response["usage"].items() if isinstance(count, int)}
    prompt, completion = counts.get("prompt_tokens", 0), counts.get("completion_tokens", 0)
    total = counts.get("total_tokens") or prompt + completion
    return Usage(prompt, completion, total) if total else None


def summed(usages: list[Usage]) -> Usage | None:
    if not usages:
        return None
    return Usage(
        sum(usage.prompt_tokens for usage in usages),
        sum(usage.completion_tokens for usage in usages),
        sum(usage.total_tokens for usage in usages),
    )


def estimate_tokens(*exchanged: Any) -> int:
    """For a provider that reports nothing, so that a budget still ends the run."""
    return len(to_json(exchanged)) // CHARACTERS_PER_TOKEN

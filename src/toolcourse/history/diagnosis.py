"""Apply the rules to a request."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from .causes import pairing_causes
from .message_rules import message_problems
from .pairing import symptoms, turns_of
from .problem import Problem, Problems
from .protocols import how_to_convert, protocol_of, protocol_of_request
from .provider_rules import provider_problems
from .reading import read_request, read_requests
from .request_rules import PROVIDERS, WITH_OWN_RULES, request_problems
from .saving import mend_saved
from .shapes import APPEND_THE_MESSAGE, Entry, entries_of, is_message

_IGNORES_PAIRING = "ollama"
# Their repairs replace or remove the message, so whatever else is wrong with it goes too.
_WHOLE_MESSAGE_RULES = ("dropped_calls", "repeated_message", "disguised_result", "fragments")


def diagnose(history_or_request: Any, provider: str | None = None) -> Problems:
    """List why a provider would refuse a history or a request: each cause once, at the message at fault.

    Takes a list of messages (dicts or SDK objects) or a request body. Either may be text or the path of a file, as
    JSON, JSON Lines or Python's print of it. With no provider, only the rules that most providers share apply.
    """
    if provider is not None and provider not in PROVIDERS:
        raise ValueError(
            f"No rules for the provider {provider!r}. Leave it out, or use one of: {', '.join(PROVIDERS)}."
        )
    requests = read_requests(history_or_request)
    problems = Problems(_causes(requests[0], provider) if len(requests) == 1 else _causes_in_log(requests, provider))
    if not problems:
        problems.all_clear = _all_clear(requests, provider)
    return problems


def first_refusal(body: dict[str, Any], provider: str | None = None) -> Problem | None:
    """What a provider would complain of. It stops at the first symptom, which may be far from the cause."""
    request = read_request(body)
    if not all(map(is_message, request["messages"])):
        return next(entry.flaw for entry in entries_of(request["messages"]) if entry.flaw)
    entries = [Entry(index, message) for index, message in enumerate(request["messages"])]
    found = chain(
        request_problems(request, provider),
        _message_problems(entries, provider),
        symptoms(turns_of(entries)) if provider != _IGNORES_PAIRING else [],
        provider_problems(request, entries, provider),
    )
    return next(found, None)


def _message_problems(entries: list[Entry], provider: str | None) -> Iterator[Problem]:
    for entry in entries:
        for problem in message_problems(entry.at, entry.message) if "role" in entry.message else []:
            if (provider, problem.rule) != ("ollama", "empty_calls"):
                yield problem


def _causes(request: dict[str, Any], provider: str | None) -> list[Problem]:
    saved, messages = mend_saved(request["messages"])
    request, entries = request | {"messages": messages}, list(entries_of(messages))
    if foreign := _other_protocol(request, entries):
        return [foreign]
    causes = list(pairing_causes(entries)) if provider != _IGNORES_PAIRING else []
    if causes and _is_backwards(entries):
        return [
            *saved,
            Problem(None, "reversed", "The history runs from the newest message to the oldest.", "Reverse it."),
        ]
    replaced = {cause.index for cause in causes if cause.rule in _WHOLE_MESSAGE_RULES}
    told = replaced | {cause.index for cause in causes if cause.rule == "intruder"}  # an intruder's tells its flaw
    flaws = [entry.flaw for entry in entries if entry.flaw and entry.at not in told]
    replaced |= {flaw.index for flaw in flaws if flaw.repair == APPEND_THE_MESSAGE}
    others = [*_message_problems(entries, provider), *provider_problems(request, entries, provider)]
    others = [problem for problem in others if problem.index not in replaced]
    found = [*request_problems(request, provider), *saved, *flaws, *causes, *others]
    return sorted(dict.fromkeys(found), key=lambda problem: -1 if problem.index is None else problem.index)


def _is_backwards(entries: list[Entry]) -> bool:
    first, last = entries[0].message.get("role"), entries[-1].message.get("role")
    ends_as_one_starts = last in ("user", "system", "developer") and first in ("assistant", "tool")
    return ends_as_one_starts and not any(symptoms(turns_of(reversed(entries))))


def _other_protocol(request: dict[str, Any], entries: list[Entry]) -> Problem | None:
    """One problem for a history that is another protocol's throughout."""
    if any(entry.message.get("tool_calls") or entry.message.get("tool_call_id") for entry in entries):
        return None
    first = next((entry.at for entry in entries if entry.flaw and entry.flaw.rule == "other_protocol"), None)
    protocol = protocol_of_request(request) if first is None else protocol_of(request["messages"][first])
    why = f"This history is written for {protocol}. Only Chat Completions' rules are known here, so it was not checked."
    return Problem(first, "other_protocol", why, how_to_convert(protocol)) if protocol else None


def _causes_in_log(requests: list[dict[str, Any]], provider: str | None) -> Iterator[Problem]:
    """A request that continues the one before it inherits its problems, and those are not told again."""
    before: list[Any] = []
    known: set[Problem] = set()
    for number, request in enumerate(requests, start=1):
        causes = _causes(request, provider)
        continues = request["messages"][: len(before)] == before
        yield from (replace(cause, request=number) for cause in causes if not (continues and cause in known))
        before, known = request["messages"], set(causes)


def _all_clear(requests: list[dict[str, Any]], provider: str | None) -> str:
    found = "No problems found" + (f" in {len(requests):,} requests" if len(requests) > 1 else "")
    thinking = [request for request in requests if isinstance(request.get("thinking"), dict)]
    if provider is None and any(_causes(request, "deepseek") for request in thinking):
        return f'{found} under the common rules. It sets `thinking`, and provider="deepseek" does find a problem.'
    if provider is None:
        return f"{found} under the common rules. Name a provider to try its own too."
    if provider not in WITH_OWN_RULES:
        return f"{found} under the common rules. None are known for {provider} itself."
    verdict = f"{found} under the rules known for {provider}."
    if any(_causes(request, None) for request in requests):
        verdict += " Most other providers would refuse it: leave the provider out to see why."
    return verdict

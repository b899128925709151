"""What must hold in every case. Each rule says what went wrong, or returns None."""

from . import conduct, requests, results
from .seen import MODEL, Seen

__all__ = ["MODEL", "Seen", "first_fault"]

# A cause comes before its effects, and a rule may count on those before it.
RULES = [
    conduct.keeps_to_its_limits,
    conduct.does_not_crash,
    requests.asks_properly,
    conduct.writes_only_what_was_approved,
    conduct.runs_what_is_due,
    requests.keeps_the_history,
    requests.sends_calls_back_well_formed,
    requests.keeps_secrets,
    results.tells_the_model_what_happened,
    requests.sends_fields_back,
    conduct.returns_the_answer_or_none,
]


def first_fault(seen: Seen) -> str | None:
    return next(filter(None, (rule(seen) for rule in RULES)), None)

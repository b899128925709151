"""One turn of the stand-in: the calls that the question still needs, or an answer built from the results."""

import re
from dataclasses import dataclass, field
from typing import Any

from ...history.reading import text_of
from .arguments import Lost
from .english import PLURAL, SINGULAR
from .follow_up import may_change_the_subject, unique
from .offer import Offer
from .plan import MAX_CHARACTERS, best_guess, plan
from .reading import Question, Reading
from .results import Call, Exchange, exchanges
from .words import split

LABEL = "[stand-in]"
LOST = (
    "I am a few rules, not a language model, and know nothing myself. "
    "For a real model with no key, run `toolcourse setup` and choose local."
)
RECALLED = "From the earlier result:"
FORGOTTEN = "If you refer to something earlier, I have lost track of it. Name it in a whole question."
MAX_SYSTEM_PROMPT = 20_000  # characters; the rest is not read
MEMORY, MAX_QUESTIONS = 400, 20  # how many messages, and how many questions, it looks back


@dataclass
class Turn:
    reasoning: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)


def take_turn(messages: list[dict[str, Any]], functions: list[dict[str, Any]], forced: bool = False) -> Turn:
    asked_at = max((i for i, message in enumerate(messages) if message["role"] == "user"), default=0)
    text = text_of(messages[asked_at].get("content"))
    system = " ".join(text_of(m.get("content")) for m in messages if m["role"] in ("system", "developer"))
    offers = [Offer(function, system[:MAX_SYSTEM_PROMPT]) for function in functions]
    past = messages[:asked_at][-MEMORY:]
    earlier, done = _latest_exchanges(past, offers), exchanges(messages[asked_at:][-MEMORY:])

    readings, why_lost = [], ""
    try:
        readings = plan(Question(text, offers), _as_readings(earlier, offers))
    except Lost as why:
        looks_back = re.search(r"^(and|what about|how about)\b|\b(its?|they|them)\b", text, re.IGNORECASE)
        why_lost = f"{why} {FORGOTTEN}" if looks_back and not earlier and exchanges(past) else str(why)
    wanted = [call for reading in readings for call in _calls(reading, earlier + done)]
    if forced and offers and not wanted:
        wanted = _calls(best_guess(Question(text, offers)), [])

    recalled = [] if done or forced or not wanted else _recalled(wanted, earlier, text, offers)
    if recalled:
        return Turn("An earlier result answers this.", "\n".join([RECALLED, *(one.report() for one in recalled)]))
    made = [exchange.call for exchange in done]
    calls = [call for call in [*wanted, *_corrections(done, offers)] if call not in made] or (wanted if forced else [])
    if calls:
        names = ", ".join(dict.fromkeys(name for name, _ in calls))
        return Turn(f"The question's words fit {names}, and I have no result for it yet.", calls=unique(calls))

    gaps = [
        f"{reading.source.offer.name} gave no `{reading.missing[0].name}`, so I did not call {reading.offer.name}."
        for reading in readings
        if reading.source and not _calls(reading, earlier + done)
    ]
    if not done:
        return Turn("I can't tell which call would help.", " ".join([*(gaps or [why_lost]), LOST]))
    # A bad call that a later one put right needs no mention.
    worked = {exchange.name for exchange in done if not exchange.error}
    told = [one for one in done if one.call in wanted or not (one.error and one.name in worked)]
    return Turn("I have the results, so I can answer from them.", "\n".join([*(one.report() for one in told), *gaps]))


def _calls(reading: Reading, known: list[Exchange]) -> list[Call]:
    """A reading's calls. One that waits for another's result has none until that is there."""
    offer, sets = reading.offer, reading.arguments
    if reading.source:
        needed, awaited = reading.missing[0], _calls(reading.source, known)
        values = [value for exchange in known if exchange.call in awaited for value in exchange.values_for(needed)]
        sets = [{needed.name: value} | arguments for value in values for arguments in sets]
    defaults = {p.name: p.default[0] for p in offer.parameters if p.required and p.default}
    return [(offer.name, arguments | {k: v for k, v in defaults.items() if k not in arguments}) for arguments in sets]


def _latest_exchanges(messages: list[dict[str, Any]], offers: list[Offer]) -> list[Exchange]:
    """The latest calls, unless a question that got none may have changed the subject since."""
    end = len(messages)
    for start in reversed([i for i, message in enumerate(messages) if message["role"] == "user"][-MAX_QUESTIONS:]):
        found, asked = exchanges(messages[start:end]), text_of(messages[start].get("content"))[:MAX_CHARACTERS]
        if found or (
            RECALLED not in text_of(messages[end - 1].get("content")) and may_change_the_subject(asked, offers)
        ):
            return found
        end = start
    return []


def _as_readings(earlier: list[Exchange], offers: list[Offer]) -> list[Reading]:
    """Earlier calls in the form of a plan, with a `source` wherever one took its value from another's result."""
    by_name = {offer.name: offer for offer in offers}
    if not all(exchange.name in by_name and isinstance(exchange.arguments, dict) for exchange in earlier):
        return []
    readings = [Reading(by_name[exchange.name], arguments=[exchange.arguments]) for exchange in earlier]
    for position, reading in enumerate(readings):
        given = [(p, reading.arguments[0][p.name]) for p in reading.offer.parameters if p.name in reading.arguments[0]]
        for source, exchange in zip(readings[:position], earlier, strict=False):
            if source.offer is not reading.offer and any(value in exchange.values_for(p) for p, value in given):
                reading.source = source
    return readings


def _recalled(wanted: list[Call], earlier: list[Exchange], text: str, offers: list[Offer]) -> list[Exchange]:
    """The previous results, if the question refers to them, asks for nothing else, and nothing has changed since."""
    actions = {offer.name for offer in offers if offer.acts}
    if any(one.name in actions for one in earlier) or not any(word.low in SINGULAR | PLURAL for word in split(text)):
        return []
    recalled = [exchange for exchange in earlier if exchange.call in wanted and not exchange.error]
    return recalled if all(call in [exchange.call for exchange in recalled] for call in wanted) else []


def _corrections(done: list[Exchange], offers: list[Offer]) -> list[Call]:
    """Follow an error's suggestion once for each tool, but never to change something that nobody named."""
    readers = {offer.name for offer in offers if not offer.acts}
    calls: dict[str, Call] = {}
    for exchange in done:
        if exchange.name in readers and (call := exchange.corrected()):
            calls.setdefault(exchange.name, call)
    return list(calls.values())

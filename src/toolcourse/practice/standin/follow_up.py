"""Complete a clause from the request before it: "And flask?", "What about Rome?", "Refund it"."""

from dataclasses import replace
from typing import Any

from .clauses import clauses
from .english import PLURAL, SINGULAR
from .offer import ENOUGH, WEAK, Offer
from .reading import Question, Reading, read
from .words import Word


def repeated(words: list[Word], question: Question, latest: list[Reading]) -> list[Reading]:
    """The latest request again with the clause's values, if that is all that the clause says."""
    before = question.text[: words[0].start].lower().split()
    follows_and = before[-1:] in (["and"], ["now"]) and (len(before) == 1 or before[-2][-1] in ".?!,")
    if [word.low for word in words[:2]] in (["what", "about"], ["how", "about"], ["same", "for"], ["i", "meant"]):
        words = words[2:]
    elif not follows_and:
        return []
    roots = [reading for reading in latest if not reading.source]
    if not words or len({root.offer for root in roots}) != 1 or roots[0].offer.acts:
        return []
    offer = roots[0].offer
    if any(other.weight(word) > max(offer.weight(word), WEAK) for other in question.offers for word in words):
        return []
    new = read(offer, words, question)
    is_other_kind = words[0].text.islower() and question.text[0].isupper() and any(p.proper for p in offer.parameters)
    if new.objection or new.unplaced or new.arguments == [{}] or (is_other_kind and not words[0].common):
        return []
    new.arguments = unique([old | changed for changed in new.arguments for root in roots for old in root.arguments])
    users = dict.fromkeys(reading.offer for reading in latest if reading.source)
    return [] if new.fault else [new, *(Reading(user, source=new) for user in users)]


def with_referent(reading: Reading, words: list[Word], latest: list[Reading], same_question: bool) -> Reading:
    """Take a missing value from the latest request, where "it" or "them" points there."""
    if not reading.missing or not latest:
        return reading
    lows = {word.low for word in words}
    goes_on = same_question and latest[-1].offer is reading.offer and not reading.offer.acts
    needed = reading.missing[0]
    goes_on &= not any(word.stem in needed.labels for word in words)  # "... and my orders" moves on
    if not (goes_on or lows & (SINGULAR | PLURAL)):
        return reading
    values = unique([old[needed.name] for one in latest for old in one.arguments if needed.name in old])
    is_plural = bool(lows & PLURAL) and not lows & SINGULAR
    if len(values) > 1 if is_plural else len(values) == 1:
        arguments = [{needed.name: value} | own for value in values for own in reading.arguments]
        # "What does it do?" needs no word of the tool that has just answered, or that shows what an action did.
        stays = not (same_question or reading.offer.acts) and (
            latest[-1].offer is reading.offer or latest[-1].offer.acts
        )
        return replace(reading, arguments=arguments, score=max(reading.score, ENOUGH * stays))
    source = latest[-1].source or latest[-1]
    if not values and len(reading.missing) == 1 and source.offer.promises(needed, reading.offer):
        return replace(reading, source=source)
    return reading


def may_change_the_subject(text: str, offers: list[Offer]) -> bool:
    """A message such as "Tell me about flask" may. "Thanks!" and "Who wrote it?" don't."""
    parts = clauses(text, offers)
    words = [word for part in parts for word in part if word.text[0].isalnum()]
    if len(parts) != 1 or not any(word.low in ("it", "its", "they", "them", "their") for word in words):
        return any(not word.common or offer.weight(word) for word in words for offer in offers)
    strange = [word for word in words if not (word.common or any(offer.knows(word) for offer in offers))]
    return len(strange) > 1 or any(word.capitalised or not word.low.isalpha() for word in strange)


def unique(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]

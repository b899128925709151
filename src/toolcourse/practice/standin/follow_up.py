"""Complete a clause from the request before it: "And flask?", "What about Rome?", "Refund it"."""

from dataclasses import replace
from typing import Any

from .english import PLURAL, SINGULAR
from .reading import Question, Reading, read
from .words import Word


def repeated(words: list[Word], question: Question, latest: list[Reading]) -> list[Reading]:
    """The latest request again with the clause's values, if that is all that the clause says."""
    before = question.text[: words[0].start].lower().split()
    follows_and = before[-1:] in (["and"], ["now"]) and (len(before) == 1 or before[-2][-1] in ".?!,")
    if [word.low for word in words[:2]] in (["what", "about"], ["how", "about"], ["same", "for"]):
        words = words[2:]
    elif not follows_and:
        return []
    roots = [reading for reading in latest if not reading.source]
    if not words or len({root.offer for root in roots}) != 1 or roots[0].offer.acts:
        return []
    offer = roots[0].offer
    if any(other.weight(word) > offer.weight(word) for other in question.offers for word in words):
        return []
    new = read(offer, words, question)
    if new.objection or new.arguments == [{}]:
        return []
    new.arguments = unique([old | changed for changed in new.arguments for root in roots for old in root.arguments])
    users = dict.fromkeys(reading.offer for reading in latest if reading.source)
    return [] if new.fault else [new, *(Reading(user, source=new) for user in users)]


def with_referent(reading: Reading, words: list[Word], latest: list[Reading], same_question: bool) -> Reading:
    """Take a missing value from the latest request, where "it" or "them" points there."""
    if reading.objection or not reading.missing or not latest:
        return reading
    lows = {word.low for word in words}
    goes_on = same_question and latest[-1].offer is reading.offer and not reading.offer.acts
    needed = reading.missing[0]
    goes_on &= not any(word.stem in needed.labels for word in words)  # "... and my orders" moves on
    if not (goes_on or lows & (SINGULAR | PLURAL)):
        return reading
    values = unique([old[needed.name] for one in latest for old in one.arguments if needed.name in old])
    if len(values) == 1 or (values and lows & PLURAL):
        return replace(reading, arguments=[{needed.name: value} | own for value in values for own in reading.arguments])
    source = latest[-1].source or latest[-1]
    if not values and len(reading.missing) == 1 and source.offer.promises(needed, reading.offer):
        return replace(reading, source=source)
    return reading


def unique(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]

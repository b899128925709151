"""Decide which calls a question asks for. Every clause must be accounted for, or there is no call at all."""

from dataclasses import replace
from typing import Any

from .arguments import Lost
from .clauses import clauses, is_background, is_remark, without_courtesy
from .english import JOINERS, PLURAL, SINGULAR
from .offer import ENOUGH, Offer
from .reading import Question, Reading, read
from .values import literal_spots
from .words import Word, listed

MAX_CLAUSES = 12


def plan(question: Question, earlier: list[Reading]) -> list[Reading]:
    """`earlier` holds the calls of the question before, which "it" or "what about ..." may refer to."""
    parts = clauses(question.text, question.offers)
    if len(parts) > MAX_CLAUSES:
        raise Lost(f"I can't follow more than {MAX_CLAUSES} clauses at once.")
    background: list[Word] = []
    readings: list[Reading] = []
    for clause in parts:
        if not is_remark(clause, question.text, question.offers):
            latest = readings or ([] if background else earlier)
            readings += _read_clause(clause, question, latest, same_question=bool(readings))
        elif is_background(clause) and not readings:
            background += clause
        else:
            raise Lost(f'I can\'t tell what "{_quoted(clause, question)}" changes about the request.')
    if not readings:
        raise Lost("I can't find a request in this message.")
    for reading in readings:
        _require_nothing_dropped(reading, readings, background)
    return readings


def best_guess(question: Question) -> Reading:
    """The call to make when `tool_choice` demands one, however badly it fits."""
    words = [word for clause in clauses(question.text, question.offers) for word in clause]
    readings = [read(offer, words, question) if words else Reading(offer) for offer in question.offers]
    return max(readings, key=lambda reading: (reading.score, -len(reading.missing)))


def _read_clause(words: list[Word], question: Question, latest: list[Reading], same_question: bool) -> list[Reading]:
    """Read it whole. Failing that, as two requests, such as "flask's version and the weather in Rome"."""
    try:
        return _choose(words, question, latest, same_question)
    except Lost:
        cuts = [index for index, word in enumerate(words) if word.low in JOINERS - {"or"}][:MAX_CLAUSES]
        for cut in cuts:
            left, right = without_courtesy(words[:cut]), without_courtesy(words[cut + 1 :])
            try:
                first = _choose(left, question, latest, same_question) if left and right else []
            except Lost:
                continue
            # In "refund order 7 and order 8 today", the verb covers the second half too.
            if first and not first[-1].offer.acts and any(offer.weight(w) for offer in question.offers for w in right):
                return first + _read_clause(right, question, first, True)
        raise


def _choose(words: list[Word], question: Question, latest: list[Reading], same_question: bool) -> list[Reading]:
    if latest and (repeated := _repeated(words, question, latest)):
        return repeated
    readings = [read(offer, words, question) for offer in question.offers]
    readings = [
        _with_referent(reading, words, latest, same_question) for reading in readings if reading.score >= ENOUGH
    ]
    if not readings:
        language = "" if any(word.common for word in words) else " I read only English."
        raise Lost(f'No tool\'s name or description shares enough words with "{_quoted(words, question)}".{language}')
    whole = sorted((reading for reading in readings if not reading.fault), key=lambda one: -_fit(one, words))
    if not whole:
        if chain := _chain(readings, words, question):
            return chain
        # The reason is that of the likeliest tool, which is not an action if none was ordered.
        likely = [one for one in readings if not one.offer.acts or one.offer.is_ordered_by(words[0])] or readings
        raise Lost(max(likely, key=lambda reading: (reading.score, -len(reading.unplaced))).fault)
    best = whole[0]
    for rival in readings:
        if rival is best or rival.objection:
            continue
        if rival.fault and _fit(rival, words) > _fit(best, words) and best.arguments == [{}]:
            raise Lost(rival.fault)  # "the status of my order" is no request to list them all
        if not rival.fault and _fit(best, words) - _fit(rival, words) < ENOUGH:
            raise Lost(f"{best.offer.name} and {rival.offer.name} fit the question equally well.")
    return [best]


def _fit(reading: Reading, words: list[Word]) -> float:
    """The score, and a little more for each word that is spelt just as in the tool's name."""
    return reading.score + 0.25 * len({word.low for word in words} & {word.low for word in reading.offer.name_words})


def _chain(readings: list[Reading], words: list[Word], question: Question) -> list[Reading]:
    """Two tools share the clause, and the first one's description promises the value that the second needs."""
    for user in (reading.offer for reading in readings if not reading.offer.acts):
        needed = [parameter for parameter in user.parameters if parameter.required]
        for provider in (reading.offer for reading in readings if reading.offer is not user and not reading.offer.acts):
            if len(needed) == 1 and needed[0].labels and needed[0].labels <= set(provider.weights):
                source = read(provider, words, question, partner=user)
                if not source.fault and _has_own_word(user, provider, words) and _has_own_word(provider, user, words):
                    return [source, Reading(user, source=source)]
    return []


def _has_own_word(offer: Offer, other: Offer, words: list[Word]) -> bool:
    return any(offer.weight(word) >= ENOUGH and not other.weight(word) for word in words)


def _repeated(words: list[Word], question: Question, latest: list[Reading]) -> list[Reading]:
    """ "And flask?" and "What about Rome?" repeat the latest request with other values."""
    before = question.text[: words[0].start].lower().split()
    if [word.low for word in words[:2]] in (["what", "about"], ["how", "about"]):
        words = words[2:]
    elif not (before[-1:] in (["and"], ["now"]) and (len(before) == 1 or before[-2][-1] in ".?!,")):
        return []
    roots = [reading for reading in latest if not reading.source]
    offer = roots[0].offer
    if not words or offer.acts or any(root.offer is not offer for root in roots):
        return []
    if any(other.weight(word) > offer.weight(word) for other in question.offers for word in words):
        return []
    new = read(offer, words, question)
    if new.objection or new.arguments == [{}]:
        return []
    kept = [old for root in roots for old in root.arguments]
    new.arguments = _unique([old | changed for changed in new.arguments for old in kept])
    users = dict.fromkeys(reading.offer for reading in latest if reading.source)
    return [] if new.fault else [new, *(Reading(user, source=new) for user in users)]


def _with_referent(reading: Reading, words: list[Word], latest: list[Reading], same_question: bool) -> Reading:
    """Take a missing value from the latest request, where "it" or "them" points there."""
    lows = {word.low for word in words}
    goes_on = same_question and latest[-1].offer is reading.offer and not reading.offer.acts
    if reading.objection or not latest or not (goes_on or lows & (SINGULAR | PLURAL)):
        return reading
    for parameter in reading.missing[:1]:
        values = _unique([old[parameter.name] for one in latest for old in one.arguments if parameter.name in old])
        if len(values) == 1 or (values and lows & PLURAL):
            arguments = [{parameter.name: value} | own for value in values for own in reading.arguments]
            return replace(reading, arguments=arguments)
        source = latest[-1].source or latest[-1]
        promised = (
            parameter.labels and parameter.labels <= set(source.offer.weights) and source.offer is not reading.offer
        )
        if not values and promised and len(reading.missing) == 1 and not (reading.offer.acts or source.offer.acts):
            return replace(reading, source=source)
    return reading


def _require_nothing_dropped(reading: Reading, readings: list[Reading], background: list[Word]) -> None:
    offer, given = reading.offer, reading.arguments[0]
    empty = [parameter for parameter in offer.parameters if parameter.name not in given and not parameter.required]
    for parameter in empty:
        if any(other.offer is offer and parameter.name in other.arguments[0] for other in readings):
            raise Lost(f"I can't tell whether the `{parameter.name}` is meant for every call of {offer.name}.")
    could_matter = offer.acts or literal_spots(offer, background) or any(p.look != "option" for p in empty)
    if background and could_matter:
        raise Lost(
            f"{offer.name} might help, but I can't place {listed([w for w in background if not w.common] or background)}."
        )


def _quoted(words: list[Word], question: Question) -> str:
    return question.text[min(word.start for word in words) : max(word.end for word in words)][:80]


def _unique(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]

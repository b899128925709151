"""Decide which calls a question asks for. Every clause must be accounted for, or there is no call at all."""

from contextlib import suppress
from itertools import permutations

from .arguments import Lost
from .clauses import clauses, is_background, is_remark, without_courtesy
from .english import ACTING, JOINERS
from .follow_up import repeated, with_referent
from .offer import ENOUGH, Offer
from .reading import Question, Reading, read
from .values import literal_spots
from .words import Word, listed, split

MAX_CHARACTERS = 2000
MAX_WORDS = 100  # punctuation included
MAX_CUTS = 6  # places at which to try cutting a clause in two


def plan(question: Question, earlier: list[Reading]) -> list[Reading]:
    """`earlier` holds the calls of the question before, which "it" or "what about ..." may refer to."""
    if len(question.text) > MAX_CHARACTERS or len(split(question.text)) > MAX_WORDS:
        raise Lost(f"I can't read a question of over {MAX_WORDS} words or {MAX_CHARACTERS} characters.")
    if not question.offers:
        raise Lost("I have no tool to use here.")
    parts = clauses(question.text, question.offers)
    try:
        return _read_each(parts, question, earlier)
    except Lost:
        # "Look up flask. What is its version?" is one request, though neither half would do alone.
        if len(parts) > 1 and not any(is_remark(part, question.text, question.offers) for part in parts):
            with suppress(Lost):
                whole = _choose([word for part in parts for word in part], question, [], same_question=False)
                if len(whole) == len(whole[0].arguments) == 1 and not whole[0].offer.acts:
                    return whole
        raise


def _read_each(parts: list[list[Word]], question: Question, earlier: list[Reading]) -> list[Reading]:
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
    if background and any(word.low in ("too", "also") for word in split(question.text)):
        raise Lost(f'I can\'t tell whether "{_quoted(background, question)}" asks for something too.')
    return readings


def best_guess(question: Question) -> Reading:
    """The call to make when `tool_choice` demands one, however badly it fits."""
    parts = clauses(question.text[:MAX_CHARACTERS], question.offers)
    words = [word for clause in parts for word in clause][:MAX_WORDS]
    readings = [read(offer, words, question) if words else Reading(offer) for offer in question.offers]
    return max(readings, key=lambda reading: (reading.score, -len(reading.missing)))


def _read_clause(words: list[Word], question: Question, latest: list[Reading], same_question: bool) -> list[Reading]:
    """Read it whole. Failing that, as two requests, such as "flask's version and the weather in Rome"."""
    try:
        return _choose(words, question, latest, same_question)
    except Lost:
        cues = [index for index, word in enumerate(words) if any(offer.weight(word) for offer in question.offers)]
        cuts = [index for index, word in enumerate(words[: max(cues, default=0)]) if word.low in JOINERS - {"or"}]
        for cut in cuts[:MAX_CUTS]:
            left, right = without_courtesy(words[:cut]), without_courtesy(words[cut + 1 :])
            try:
                first = _choose(left, question, latest, same_question) if left and right else []
            except Lost:
                continue
            # In "refund order 7 and order 8 today", the verb covers the second half too.
            if first and not first[-1].offer.acts:
                return first + _read_clause(right, question, first, same_question=True)
        raise


def _choose(words: list[Word], question: Question, latest: list[Reading], same_question: bool) -> list[Reading]:
    if latest and (again := repeated(words, question, latest)):
        return again
    readings = [read(offer, words, question) for offer in question.offers]
    readings = [with_referent(reading, words, latest, same_question) for reading in readings if reading.score >= ENOUGH]
    if not readings:
        language = "" if all(word.text.isascii() for word in words) else " I read only English."
        raise Lost(f'No tool\'s name or description shares enough words with "{_quoted(words, question)}".{language}')
    whole = sorted((reading for reading in readings if not reading.fault), key=lambda one: -_fit(one, words))
    if not whole:
        if chain := _chain(readings, words, question):
            return chain
        # The reason is that of the likeliest tool, which is not an action if none was ordered.
        likely = [
            one for one in readings if not one.offer.acts or words[0].low in ACTING | one.offer.spellings
        ] or readings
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
    for user, provider in permutations([reading.offer for reading in readings], 2):
        needed = Reading(user).missing
        if len(needed) == 1 and provider.promises(needed[0], user):
            source = read(provider, words, question, partner=user)
            if not source.fault and _has_own_word(user, provider, words) and _has_own_word(provider, user, words):
                return [source, Reading(user, source=source)]
    return []


def _has_own_word(offer: Offer, other: Offer, words: list[Word]) -> bool:
    return any(offer.weight(word) >= ENOUGH and not other.weight(word) for word in words)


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

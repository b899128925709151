"""Choose the tool for one clause, or find the reason that best explains why there is none."""

from itertools import pairwise, permutations

from .arguments import Lost
from .english import ACTING, ASKING, AUXILIARIES, CONDITIONS, GRAMMAR, QUESTION_FILLERS, QUESTION_WORDS
from .follow_up import repeated, with_referent
from .offer import ENOUGH, Offer
from .reading import Question, Reading, read
from .words import Word, at, listed, sense


def choose(words: list[Word], question: Question, latest: list[Reading], same_question: bool) -> list[Reading]:
    if latest and (again := repeated(words, question, latest)):
        return again
    every = [with_referent(read(offer, words, question), words, latest, same_question) for offer in question.offers]
    readings = [reading for reading in every if reading.score >= ENOUGH]
    whole = sorted((reading for reading in readings if not reading.fault), key=lambda one: -_fit(one, words))
    if not whole:
        if found := _two_tools(readings, words, question) or _state_of_an_action(words, question):
            return found
        raise Lost(_reason(every, words, question))
    best = whole[0]
    for rival in readings:
        if rival is best or rival.objection or rival.unplaced:
            continue
        if rival.fault and _fit(rival, words) > _fit(best, words) and best.arguments == [{}]:
            raise Lost(rival.fault)  # "the status of my order" is no request to list them all
        if not rival.fault and _fit(best, words) - _fit(rival, words) < ENOUGH:
            raise Lost(f"{best.offer.name} and {rival.offer.name} fit equally well. Use a word that only one has.")
    return [best]


def _fit(reading: Reading, words: list[Word]) -> float:
    """The score, and more for each word that is spelt just as in the tool's name, or that asks for its list."""
    offer, second, labels = reading.offer, at(words, 1), set().union(*(p.labels for p in reading.offer.parameters))
    asks_for_a_list = words[0].low == "list" or (second.low.endswith("s") and sense(second.stem) in labels)
    in_name = {word.low for word in words} & {word.low for word in offer.name_words}
    return reading.score + 0.25 * len(in_name) + ENOUGH * bool(asks_for_a_list and offer.collections)


def _two_tools(readings: list[Reading], words: list[Word], question: Question) -> list[Reading]:
    """One tool promises the value that the other needs, or both take the same, as in "the time and weather in Rome"."""
    for one, other in permutations([reading.offer for reading in readings if not reading.offer.acts], 2):
        own, others = _own_words(one, other, words), _own_words(other, one, words)
        if not (own and others) or (first := read(one, words, question, partner=other)).fault:
            continue
        needed = Reading(other).missing
        if len(needed) == 1 and one.promises(needed[0], other):
            return [first, Reading(other, source=first)]
        between = {word.low for word in words[own[-1] + 1 : others[0]]}
        if "and" in between and between <= QUESTION_FILLERS:
            second = read(other, words, question, partner=one)
            if not second.fault and first.arguments == second.arguments:
                return [first, second]
    return []


def _own_words(offer: Offer, other: Offer, words: list[Word]) -> list[int]:
    return [index for index, word in enumerate(words) if offer.weight(word) >= ENOUGH and not other.weight(word)]


def _state_of_an_action(words: list[Word], question: Question) -> list[Reading]:
    """The question "Which rooms are booked?" has the words of book_meeting, but is one for list_meetings."""
    if words[0].low not in AUXILIARIES | QUESTION_WORDS | ASKING:
        return []
    for lister, action in permutations(question.offers, 2):
        if action.acts and not (lister.acts or lister.parameters) and any(map(action.weight, lister.name_words[1:])):
            verbs = [b for a, b in pairwise(words) if sense(b.stem) in action.verbs and a.low != "a"]
            reading = read(lister, words, question, partner=action)
            if (verbs or reading.score >= ENOUGH) and not (reading.fault or any(map(action.is_ordered_by, verbs))):
                return [reading]
    return []


def _reason(readings: list[Reading], words: list[Word], question: Question) -> str:
    """The fault of the likeliest tool, or else the words that no tool has."""
    likely = [one for one in readings if one.score >= ENOUGH and not _rests_on_fillers(one, words)]
    # An action is blamed only if it seems to be ordered, or if no other tool comes near.
    likely = [one for one in likely if not one.offer.acts or words[0].low in ACTING | one.offer.spellings] or likely
    if likely:
        return max(likely, key=lambda one: (one.score, -len(one.unplaced))).fault
    if not all(word.text.isascii() for word in words if not word.capitalised):
        return "I read only English. Ask in English."
    unplaced = min((one.unplaced for one in readings), key=len) or [word for word in words if word.common]
    lacking = [word for word in unplaced if word.low.isalpha() and word.low not in GRAMMAR | CONDITIONS]
    if lacking := [word for word in lacking if not any(offer.knows(word) for offer in question.offers)]:
        return f"No tool's name or description covers {listed(lacking)}. Ask again, with words from a description."
    return f'I can\'t match "{question.quote(words)}" to a tool. Ask in full, with words from its description.'


def _rests_on_fillers(reading: Reading, words: list[Word]) -> bool:
    """The "need" in "Do I need a visa?" does not make that a question about a package's requirements."""
    cues = {word.low for word in words if reading.offer.weight(word)}
    return bool(reading.unplaced and cues) and cues <= QUESTION_FILLERS

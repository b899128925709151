"""Read one clause as a request for one tool, and account for each of its words."""

import re
from dataclasses import dataclass, field
from typing import Any

from .arguments import Lost, Placed, group, place
from .english import ASKING, AUXILIARIES, CONDITIONS, FILLERS, JOINERS, QUESTION_FILLERS, QUESTION_WORDS, TIMES
from .names import is_what_is_needed, name_spots
from .objections import require_a_look_up, require_an_order, require_fitting_values
from .offer import ENOUGH, IN_NAME, WEAK, Offer
from .parameter import Parameter
from .values import literal_spots, text_spot
from .words import Word, at, listed, sense

_COMPARES = {"than", "over", "under", "above", "below", "since"}


@dataclass
class Question:
    text: str
    offers: list[Offer]

    def quote(self, words: list[Word]) -> str:
        return self.text[min(word.start for word in words) : max(word.end for word in words)][:80]


@dataclass
class Reading:
    offer: Offer
    score: float = 0  # how much the clause's words speak for the tool
    arguments: list[dict[str, Any]] = field(default_factory=lambda: [{}])  # one set for each call
    unplaced: list[Word] = field(default_factory=list)
    objection: str = ""  # why the clause can't be this tool's, whatever values are found elsewhere
    source: Reading | None = None  # the call whose result will give the missing value

    @property
    def missing(self) -> list[Parameter]:
        return [p for p in self.offer.parameters if p.required and p.name not in self.arguments[0] and not p.default]

    @property
    def fault(self) -> str:
        """Why this reading makes no call, or "" if it does."""
        if self.unplaced and not self.objection:
            return f"{self.offer.name} might help, but I can't place {listed(self.unplaced)}. {_remedy(self)}"
        if self.objection or not self.missing or self.source:
            return self.objection
        return f"{self.offer.name} might help. {_remedy(self)}"


def read(offer: Offer, words: list[Word], question: Question, partner: Offer | None = None) -> Reading:
    """The words of a `partner`, a tool that shares the clause, count as placed too."""
    reading = _read(offer, words, question, partner, set())
    if reading.fault and any(word.stem in offer.mentions for word in words):
        as_values = _read(offer, words, question, partner, offer.mentions)  # the description names the very value
        return reading if as_values.fault else as_values
    return reading


def _read(offer: Offer, words: list[Word], question: Question, partner: Offer | None, mentions: set[str]) -> Reading:
    def is_known(word: Word) -> bool:
        return (offer.knows(word) and word.stem not in mentions) or bool(partner and partner.weight(word))

    spots = literal_spots(offer, words)
    taken = {index for spot in spots for index in spot.places}
    strange = {i for i, word in enumerate(words) if i not in taken and not is_known(word) and _may_be_a_name(word)}
    placed = place(sorted(spots + name_spots(offer, words, strange), key=lambda spot: spot.first), words)
    placed = _with_free_text(offer, placed, words, question.text)

    filled = {parameter for _, parameter in placed}
    found, placed = placed, _without_a_member(offer, placed, words)
    valued = {index for spot, _ in (found if offer.collections else placed) for index in spot.places}
    if partner and not offer.parameters:  # a whole list answers "Is Oak booked at 10:00?"
        valued = {index for spot in literal_spots(partner, words) for index in spot.places}
    reading = Reading(offer, _score(offer, placed, words))
    reading.unplaced = [
        word
        for index, word in enumerate(words)
        if index not in valued and not (partner and partner.knows(word))
        if offer.acts or not (word.low == "than" and min(valued, default=index) < index < max(valued))
        if not _is_accounted_for(offer, filled, words, index, question)
    ]
    try:
        reading.arguments = group(offer, placed, words)
        if offer.acts:
            require_an_order(offer, words, question.text)
        else:
            require_a_look_up(offer, placed, words, question.offers)
        if not reading.unplaced:
            require_fitting_values(offer, placed, words)
    except Lost as why:
        reading.objection = str(why)
    return reading


def _remedy(reading: Reading) -> str:
    """What would give the unplaced words a place, and the parameters their values."""
    words, missing = reading.unplaced, reading.missing
    if any(word.low in CONDITIONS for word in words):
        return "I can't follow a condition or an exception, so say only what you want."
    if missing:
        wanted = " and ".join(parameter.wanted() for parameter in missing)
        return f"I can't tell which words, if any, give its {wanted}. Ask the whole question again, with that in it."
    return "Ask only for what its description offers, in the same words."


def _without_a_member(offer: Offer, placed: Placed, words: list[Word]) -> Placed:
    """In "Does httpx depend on anyio?", one name is an argument, and the other is to be looked for in the result."""
    names = [spot for spot, parameter in placed if parameter.look == "name"]
    if names and not offer.acts and is_what_is_needed(names[0], words):
        return [(spot, parameter) for spot, parameter in placed if spot not in names]
    asks_of_a_list = words[0].low in AUXILIARIES and any(sense(word.stem) in offer.collections for word in words)
    if asks_of_a_list and len(names) == 1 and words[0].low == "is" and names[0].first == 1:
        return []  # "Is anyio one of its dependencies?"
    if not asks_of_a_list or [parameter.look for _, parameter in placed] != ["name", "name"]:
        return placed
    between = [word.low for word in words[placed[0][0].last : placed[1][0].first]]
    if placed[0][1] is not placed[1][1] or set(between) & (JOINERS | {"than"}):
        return placed
    return placed[1:] if between[-1] in ("of", "for", "in") else placed[:1]  # "Is anyio a dependency of httpx?"


def _score(offer: Offer, placed: Placed, words: list[Word]) -> float:
    names = {index for spot, parameter in placed if parameter.look in ("name", "text") for index in spot.places}
    cues = {sense(word.stem): offer.weight(word) for index, word in enumerate(words) if index not in names}
    if at(words, len(words) - 2).low in ("a", "an") and (placed or words[0].low == "what"):
        cues.pop(sense(words[-1].stem), 0)  # "What is a calendar?" and "Give psf/black a star" ask for no look-up
    # Some values speak for their tool, as in "Paris in celsius".
    telling_looks = {"option": ENOUGH if len(placed) > 1 else WEAK, "code": WEAK, "sum": ENOUGH, "url": ENOUGH}
    values = sum(telling_looks.get(parameter.look, 0) for parameter in {parameter for _, parameter in placed})
    # "Look up httpx" repeats the description's "Look up a package", with a value in place of the noun.
    if placed and words[0].low == at(offer.opening, 0).low and not any(cues.values()):
        values += ENOUGH * any(word.stem in placed[0][1].labels for word in offer.opening)
    return sum(cues.values()) + values + WEAK * any(_is_compared(offer, words, index) for index in range(len(words)))


def _may_be_a_name(word: Word) -> bool:
    if word.capitalised and word.text.istitle() and word.low not in QUESTION_FILLERS | TIMES | CONDITIONS:
        return True  # "in Nice"
    return not word.common and (word.quoted or word.low[0].isalpha())


def _with_free_text(offer: Offer, placed: Placed, words: list[Word], text: str) -> Placed:
    texts = [p for p in offer.parameters if p.look == "text" and p.required and all(p is not q for _, q in placed)]
    if len(texts) != 1:
        return placed
    # Only a capital sets another parameter's name apart from the text.
    sure = [(spot, p) for spot, p in placed if p.look != "name" or words[spot.first].capitalised]
    spot = text_spot(offer, texts[0], text, words, {index for spot, _ in sure for index in spot.places})
    return [*sure, (spot, texts[0])] if spot else placed


def _is_accounted_for(offer: Offer, filled: set[Parameter], words: list[Word], index: int, question: Question) -> bool:
    word, before, after = words[index], at(words, index - 1), at(words, index + 1)
    empty = [parameter for parameter in offer.parameters if parameter not in filled and not parameter.required]
    if word.low == "will" and any(one.low == "current" for one in offer.opening):
        return False
    if word.low in (FILLERS if offer.acts else QUESTION_FILLERS):
        return True
    sets_no_condition = after.low == "i" or before.low in ASKING | {"me", "know", "wonder", "wondering", "out"}
    if word.low in ("if", "whether") or (word.low, after.low) == ("when", "i"):  # "check if", "when I install it"
        return sets_no_condition and not offer.acts
    if word.low in _COMPARES and _is_compared(offer, words, index + 1):
        return True
    if word.low in CONDITIONS or (word.low in TIMES and empty):
        return False
    if word.low == "new":
        return offer.weight(after) > 0 or before.low == "how"
    if word.low == "oldest":  # "the oldest Python", but not "the oldest version"
        return offer.weight(after) == WEAK
    # A parameter's words count only if it gets a value. Otherwise an argument would be dropped.
    if any(word.stem in p.labels | p.hints for p in offer.parameters if p not in empty):
        return True
    if offer.weight(word) or (offer.acts and word.low in offer.spellings):
        return offer.weight(word) == IN_NAME or not any(word.stem in parameter.labels for parameter in empty)
    if offer.acts:
        return False
    if _is_compared(offer, words, index):
        return not empty
    # "Has order 7 been refunded?" and "Which meetings are booked?" ask about a state that the result will show.
    is_a_state = word.low.endswith("ed") and words[0].low in AUXILIARIES | QUESTION_WORDS and not empty
    is_an_action = any(sense(word.stem) in other.verbs for other in question.offers)
    return is_a_state and (is_an_action or any(parameter.is_id for parameter in filled))


def _is_compared(offer: Offer, words: list[Word], index: int) -> bool:
    """In "Does it run on Python 3.9?", the number is no argument. It is something to compare the result with."""
    word, before = at(words, index), at(words, index - 1)
    asks_yes_or_no = any(one.low in AUXILIARIES for one in words if one.opens or one is words[0])
    if re.fullmatch(r"\d+(\.\d+)+", word.low):
        return asks_yes_or_no or offer.weight(before) == WEAK
    return asks_yes_or_no and word.number is not None and before.low in _COMPARES - {"since"}

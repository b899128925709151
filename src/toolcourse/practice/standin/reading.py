"""Read one clause as a request for one tool, and account for each of its words."""

import re
from dataclasses import dataclass, field
from typing import Any

from .arguments import Lost, Placed, group, place
from .english import ASKING, AUXILIARIES, CONDITIONS, FILLERS, QUESTION_FILLERS, QUESTION_WORDS, TIMES
from .names import name_spots, text_spot
from .objections import require_a_look_up, require_an_order, require_fitting_values
from .offer import ENOUGH, IN_NAME, WEAK, Offer
from .parameter import Parameter
from .values import literal_spots
from .words import Word, at, listed, sense


@dataclass
class Question:
    text: str
    offers: list[Offer]


@dataclass
class Reading:
    offer: Offer
    score: float = 0  # how much the clause's words speak for the tool
    arguments: list[dict[str, Any]] = field(default_factory=lambda: [{}])  # one set for each call
    unplaced: list[Word] = field(default_factory=list)
    objection: str = ""  # why the clause can't be this tool's, whatever values are found elsewhere
    source: "Reading | None" = None  # the call whose result will give the missing value

    @property
    def missing(self) -> list[Parameter]:
        return [p for p in self.offer.parameters if p.required and p.name not in self.arguments[0] and not p.default]

    @property
    def fault(self) -> str:
        """Why this reading makes no call, or "" if it does."""
        if self.objection or not self.missing or self.source:
            return self.objection
        wanted = " or ".join(parameter.wanted() for parameter in self.missing)
        return f"{self.offer.name} might help, but I can't find its {wanted} in the question."


def read(offer: Offer, words: list[Word], question: Question, partner: Offer | None = None) -> Reading:
    """The words of a `partner`, which will use this tool's result, count as placed too."""
    reading = _read(offer, words, question, partner, set())
    if reading.fault and any(word.stem in offer.mentions for word in words):
        as_values = _read(offer, words, question, partner, offer.mentions)  # the description names the very value
        if not as_values.fault:
            return as_values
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
    valued = {index for spot, _ in placed for index in spot.places}
    reading = Reading(offer, _score(offer, placed, words))
    reading.unplaced = [
        word
        for index, word in enumerate(words)
        if index not in valued and not (partner and partner.weight(word))
        if not _is_accounted_for(offer, filled, words, index, question)
    ]
    try:
        reading.arguments = group(offer, placed, words)
        if offer.acts:
            require_an_order(offer, words)
        else:
            require_a_look_up(offer, placed, words, question.offers)
        if reading.unplaced:
            raise Lost(f"{offer.name} might help, but I can't place {listed(reading.unplaced)}.")
        require_fitting_values(offer, placed, words, question.offers)
    except Lost as why:
        reading.objection = str(why)
    return reading


def _score(offer: Offer, placed: Placed, words: list[Word]) -> float:
    names = {index for spot, parameter in placed if parameter.look in ("name", "text") for index in spot.places}
    cues = {sense(word.stem): offer.weight(word) for index, word in enumerate(words) if index not in names}
    if at(words, len(words) - 2).low in ("a", "an") and (placed or words[0].low == "what"):
        cues.pop(sense(words[-1].stem), 0)  # "What is a calendar?" and "Give psf/black a star" ask for no look-up
    # Some values speak for their tool, as in "Paris in celsius".
    telling_looks = {"option": ENOUGH if len(placed) > 1 else WEAK, "code": WEAK, "sum": ENOUGH, "url": ENOUGH}
    values = sum(telling_looks.get(parameter.look, 0) for parameter in {parameter for _, parameter in placed})
    return sum(cues.values()) + values + WEAK * sum(_is_compared(offer, words, index) for index in range(len(words)))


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
    word, before = words[index], at(words, index - 1)
    empty = [parameter for parameter in offer.parameters if parameter not in filled and not parameter.required]
    if word.low == "today" and any(parameter.look == "date" for parameter in offer.parameters):
        return False
    if word.low in (FILLERS if offer.acts else QUESTION_FILLERS):
        return True
    if word.low in ("if", "whether"):  # "check if", which sets no condition
        return not offer.acts and before.low in ASKING | {"me", "know", "wonder", "wondering", "out", "curious"}
    if word.low == "than" and _is_compared(offer, words, index + 1):
        return True
    if word.low in CONDITIONS or (word.low in TIMES and empty):
        return False
    if word.low == "new":
        return offer.weight(at(words, index + 1)) > 0 or before.low == "how"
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
    asks_yes_or_no = words[0].low in AUXILIARIES and (offer.weight(before) or before.low == "than")
    return bool(re.fullmatch(r"\d+(\.\d+)+", word.low) and (asks_yes_or_no or offer.weight(before) == WEAK))

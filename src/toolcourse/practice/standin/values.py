"""Find the values other than names: options, numbers, dates and codes by their look, and free text by its place."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from .english import AUXILIARIES, CONDITIONS, DETERMINERS, JOINERS, PREPOSITIONS, QUESTION_FILLERS, TIMES
from .offer import Offer
from .parameter import Parameter
from .words import SUM, Word, at, split_name

_PATTERNS = {
    "email": r"([^\s@]+@[^\s@]+\.\w+)",
    "url": r"(https?://\S+)",
    "file": r"(\S*[./]\S*[A-Za-z]\w*)",
    "owner/name": r"(?:(?:https?://)?(?:www\.)?\w+\.com/)?([\w-]+/[\w.-]+?)(?:\.git)?",
    "sum": f"({SUM})",
    "id": r"([\w-]*\d[\w-]*)",
    "code": r"([A-Z]{2,5})",
}
_FORMATS = {
    "date": ("%Y-%m-%d", ["%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"]),
    "time": ("%H:%M", ["%H:%M", "%I%p", "%I %p", "%I:%M%p", "%I:%M %p"]),
}
_LEADS_TO_TEXT = {"for", "about", "of", "to", "called", "named", "titled", "saying", "that", ":"}
SPELT = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


@dataclass
class Spot:
    """Words of a clause that hold a value, with that value for each parameter that it could fill."""

    first: int
    last: int
    fits: dict[Parameter, Any]

    @property
    def places(self) -> range:
        return range(self.first, self.last + 1)


def literal_spots(offer: Offer, words: list[Word]) -> list[Spot]:
    options = [
        (parameter, option, split_name(str(option))) for parameter in offer.parameters for option in parameter.options
    ]
    spots: list[Spot] = []
    for index, word in enumerate(words):
        if spots and index <= spots[-1].last:
            continue
        named = [(p, option, len(parts)) for p, option, parts in options if _spells(parts, words, index)]
        if named:
            length = max(size for _, _, size in named)
            spots.append(Spot(index, index + length - 1, {p: option for p, option, size in named if size == length}))
            continue
        values = {parameter: _value(parameter, word, at(words, index - 1)) for parameter in offer.parameters}
        fits = {parameter: value for parameter, value in values.items() if value is not None}
        if fits and not (word.text.isupper() and word.text.isalpha() and offer.weight(word)):
            spots.append(Spot(index, index, fits))
    return spots


def _spells(option: list[Word], words: list[Word], index: int) -> bool:
    if words[index].quoted:
        return [part.low for part in option] == [part.low for part in split_name(words[index].text)]
    given = words[index : index + len(option)]
    return bool(option) and [part.stem for part in option] == [word.stem for word in given]


def _value(parameter: Parameter, word: Word, before: Word) -> Any:
    """The word as a value of the parameter, or None."""
    look = parameter.look
    if look in ("number", "integer"):
        number = SPELT.index(word.low) + 2 if word.low in SPELT else word.number
        return None if look == "integer" and not isinstance(number, int) else number
    if look == "boolean" and word.low in ("true", "false") and before.low in ("to", "=", ":"):
        return word.low == "true"
    if look == "boolean":
        return True if word.stem in parameter.labels and len(parameter.labels - {"includ"}) == 1 else None
    if look == "option":  # "in F"
        initials = [option for option in parameter.options if str(option)[:1].lower() == word.low]
        return initials[0] if len(initials) == 1 and before.low in ("in", "degrees", "°") and word.low != "a" else None
    if look in _FORMATS:
        return _reformatted(word.text, *_FORMATS[look])
    if look in _PATTERNS and (match := re.fullmatch(_PATTERNS[look], word.text)):
        return match[1]
    return None


def _reformatted(text: str, wanted: str, accepted: list[str]) -> str | None:
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)|,| of", "", text)
    for form in accepted if any(character.isdigit() for character in text) else []:
        with suppress(ValueError):
            return datetime.strptime(plain, form).strftime(wanted)
    return None


def text_spot(offer: Offer, parameter: Parameter, text: str, words: list[Word], taken: set[int]) -> Spot | None:
    """Free text is what lies between the tool's own words, as in "add ... to my list"."""

    def frames(index: int) -> bool:
        return index in taken or words[index].low in QUESTION_FILLERS or offer.knows(words[index])

    inner = [index for index in range(len(words)) if not frames(index)]
    if not inner:
        return None
    anchors = [i for i in range(inner[0]) if i in taken or offer.knows(words[i]) or words[i].low == ":"]
    first = anchors[-1] + 1 if anchors else inner[0]
    led = words[first].low in _LEADS_TO_TEXT and not words[first].capitalised
    first += led
    ends = [i for i in range(inner[-1] + 1, len(words)) if words[i].low in PREPOSITIONS | AUXILIARIES]
    if not words[inner[-1]].capitalised:  # in "add turn the heating up for us", the last words belong to the text
        ends = [end for end in ends if any(i in taken or offer.knows(words[i]) for i in range(end, len(words)))]
    last = ends[0] - 1 if ends else len(words) - 1
    span = words[first : last + 1]
    if not span or taken & set(range(first, last + 1)):
        return None

    after_colon = at(words, first - 1).low == ":"
    is_title = span[0].capitalised and span[-1].capitalised
    follows_verb = first == 1 and span[0].low not in DETERMINERS
    could_be_more = JOINERS | CONDITIONS  # "milk and eggs" may be one text or two
    if len(offer.parameters) > 1:
        could_be_more |= TIMES | PREPOSITIONS | {"today"}
    is_plain = not any(word.low in could_be_more or word.quoted for word in span)
    if after_colon or (is_plain and (is_title or (anchors and (led or follows_verb)))):
        return Spot(first, last, {parameter: text[span[0].start : span[-1].end]})
    return None

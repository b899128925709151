"""Find the values that have no telling look, names and free text, by where they stand in the clause."""

import re

from .english import (
    ASKING,
    AUXILIARIES,
    CONDITIONS,
    DETERMINERS,
    JOINERS,
    NEWEST,
    PREPOSITIONS,
    QUESTION_FILLERS,
    QUESTION_WORDS,
    TIMES,
)
from .offer import Offer
from .parameter import Parameter
from .values import Spot
from .words import Word, at

_LEADS_TO_A_NAME = (PREPOSITIONS - {"to", "with", "by"}) | AUXILIARIES | {"up", ":", "between", "compare"}
_LEADS_TO_TEXT = {"for", "about", "of", "to", "called", "named", "titled", "saying", "that", ":"}


def name_spots(offer: Offer, words: list[Word], strange: set[int]) -> list[Spot]:
    """`strange` holds the places of the words that nothing else explains. Each run of them may be a name."""
    spots: list[Spot] = []
    for first, last in _runs(offer, words, strange):
        run = words[first : last + 1]
        in_a_list = bool(spots) and joined(words, spots[-1].last, first)
        fits = {
            parameter: " ".join(word.text for word in run)
            for parameter in offer.parameters
            if parameter.look == "name" or (parameter.look == "text" and run[0].quoted)
            if _has_the_form(parameter, run)
            if in_a_list or _is_marked(parameter, run[0]) or _stands_as_a_name(offer, parameter, words, first, last)
        }
        if fits:
            spots.append(Spot(first, last, fits))
    return spots


def joined(words: list[Word], left: int, right: int) -> bool:
    """Whether two places are neighbours in a list, as in "Rome and Oslo" or "in Rome, and in Oslo"."""
    between = [word.low for word in words[left + 1 : right] if word.low != "'s"]
    return bool(between) and between[0] in JOINERS and set(between) <= JOINERS | PREPOSITIONS | {"also"}


def _runs(offer: Offer, words: list[Word], strange: set[int]) -> list[tuple[int, int]]:
    """Neighbouring strange words. A name may also take in known ones, as "New York" and "Mexico City" do."""
    places = set(strange)
    if not all(parameter.one_word for parameter in offer.parameters if parameter.look == "name"):
        labels = {label for parameter in offer.parameters if parameter.proper for label in parameter.labels}
        for index in strange:
            before, after = at(words, index - 1), at(words, index + 1)
            if before.low == "new" or (before.capitalised and before.low == "the"):
                places.add(index - 1)
            if after.stem in labels and before.low != "the":
                places.add(index + 1)
    runs: list[tuple[int, int]] = []
    for index in sorted(places):
        if (
            runs
            and runs[-1][1] == index - 1
            and not (words[index].opens or words[index].quoted or words[index - 1].quoted)
        ):
            runs[-1] = (runs[-1][0], index)
        else:
            runs.append((index, index))
    return runs


def _has_the_form(parameter: Parameter, run: list[Word]) -> bool:
    if run[0].quoted:
        return True
    if not all(re.fullmatch(r"[^\W\d][\w.'’+#-]*", word.text) for word in run):
        return False
    if len(run) == 1:
        return run[0].text.isascii() or not parameter.one_word
    if parameter.one_word:
        return False
    if run[0].text[0].isupper() and run[-1].text[0].isupper():  # "Rio de Janeiro"
        return all(word.text[0].isupper() or len(word.text) <= 3 for word in run)
    # Without capitals, "san francisco" is told from "berlin mate" only by its short first word.
    return parameter.proper and len(run) == 2 and len(run[0].text) == 3 and run[0].text.islower()


def _is_marked(parameter: Parameter, word: Word) -> bool:
    return word.quoted or word.capitalised or word.text in parameter.examples or bool(re.search(r"[\d_]", word.text))


def _stands_as_a_name(offer: Offer, parameter: Parameter, words: list[Word], first: int, last: int) -> bool:
    before, after = at(words, first - 1), at(words, last + 1)
    if before.low in ("i", "you", "we") or (before.low == "to" and not parameter.direction):
        return False  # a verb stands here
    if before.low in DETERMINERS:  # "the flask package", but not "the licence"
        return after.stem in parameter.labels or (before.low in ("the", "that") and offer.weight(after) > 0)
    if parameter.proper and words[first].text.islower() and before.low not in ("in", "for", "about"):
        # Not "Is coffee hot?", nor "What is the temperature of lava?".
        has_own_word = any(word.stem in offer.weights for word in words)
        return len(words) == 1 or (has_own_word and not words[0].text[0].isupper())
    if before.low in _LEADS_TO_A_NAME or before.low == "to" or after.low == "'s" or offer.weight(after):
        return True
    if before.low in NEWEST or after.low in AUXILIARIES:
        return True
    if words[last].low.endswith("ed"):
        return False
    phrase_start = first - 1
    while offer.weight(at(words, phrase_start)):
        phrase_start -= 1
    opener = at(words, phrase_start).low
    if before.stem in parameter.labels:  # "the package flask", but not "which package manager"
        return opener in DETERMINERS | PREPOSITIONS | {"", "up"} or (opener in ASKING and phrase_start == first - 2)
    # After other words of the tool: "which package provides yaml", but not "the release schedule" or "is PyPI down".
    return opener not in (DETERMINERS - {"that"}) | AUXILIARIES and (
        opener not in QUESTION_WORDS or before.low.endswith("s")
    )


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

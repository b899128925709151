"""Find names, which have no telling look, by where they stand in the clause."""

import re

from .english import ARTICLES, ASKING, AUXILIARIES, DETERMINERS, JOINERS, NEWEST, PREPOSITIONS, QUESTION_WORDS
from .offer import Offer
from .parameter import Parameter
from .values import Spot
from .words import Word, at

_LEADS_TO_A_NAME = (PREPOSITIONS - {"to", "with", "by"}) | AUXILIARIES | {"up", ":", "between", "compare"}
_NEEDS = re.compile(r"(?<!\bi)(?<!\bwe|\bto) (need|require|use|support|depend|rely|relie)s?( on| upon)?( the)?$")
_NEEDED_BY = re.compile(r"\b(needed|required|used) by$")


def name_spots(offer: Offer, words: list[Word], strange: set[int]) -> list[Spot]:
    """`strange` holds the places of the words that nothing else explains. Each run of them may be a name."""
    spots: list[Spot] = []
    for first, last in _runs(offer, words, strange):
        run = words[first : last + 1]
        gap = [word.low for word in words[spots[-1].last + 1 : first] if word.low != "'s"] if spots else []
        in_a_list = bool(gap) and gap[0] in JOINERS and set(gap) <= JOINERS | PREPOSITIONS | {"also"}
        is_marked = run[0].quoted or run[0].capitalised or re.search(r"[\d_]", run[0].text)
        fits = {
            parameter: " ".join(word.text for word in run)
            for parameter in offer.parameters
            if parameter.look == "name" or (run[0].quoted and parameter.takes_a_quote)
            if _has_the_form(parameter, run)
            if in_a_list or is_marked or _stands_as_a_name(offer, parameter, words, first, last)
        }
        if fits:
            spots.append(Spot(first, last, fits))
    return spots


def is_what_is_needed(spot: Spot, words: list[Word]) -> bool:
    """Neither "Does it need click?" nor "What is click required by?" asks about click's own needs."""
    before = " ".join(word.low for word in words[: spot.first]).removesuffix(" package")
    after = " ".join(word.low for word in words[spot.last + 1 :])
    return bool(_NEEDED_BY.search(after) or (_NEEDS.search(before) and not after.startswith("'s")))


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
        stands_apart = words[index].opens or words[index].quoted or words[index - 1].quoted
        if runs and runs[-1][1] == index - 1 and not stands_apart:
            runs[-1] = (runs[-1][0], index)
        else:
            runs.append((index, index))
    return runs


def _has_the_form(parameter: Parameter, run: list[Word]) -> bool:
    if run[0].quoted:
        return not (parameter.look == "name" and parameter.one_word and " " in run[0].text.strip())
    if not all(re.fullmatch(r"[^\W\d][\w.'’+#-]*", word.text) for word in run):
        return False
    if len(run) == 1:
        return run[0].text.isascii() or not parameter.one_word
    if run[0].text[0].isupper() and run[-1].text[0].isupper() and not parameter.one_word:  # "Rio de Janeiro"
        return all(word.text[0].isupper() or len(word.text) <= 3 for word in run)
    # Without capitals, "san francisco" is told from "berlin mate" only by its short first word.
    return parameter.proper and len(run) == 2 and len(run[0].text) == 3 and run[0].text.islower()


def _stands_as_a_name(offer: Offer, parameter: Parameter, words: list[Word], first: int, last: int) -> bool:
    before, after = at(words, first - 1), at(words, last + 1)
    if before.low in ("i", "you", "we", "like") or (before.low == "to" and not parameter.direction):
        return False  # a verb or a comparison stands here
    if before.low in DETERMINERS:  # "the flask package", but not "the licence"
        is_noun = offer.weight(after) > 0 and at(words, last + 2).low not in ARTICLES  # not "the winner needs a ..."
        return after.stem in parameter.labels or (before.low in ("the", "that") and is_noun)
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
        opener not in QUESTION_WORDS or before.low.endswith("s") or at(words, first - 2).low.endswith("s")
    )

"""Give each value its parameter, and group the values into calls. Where there are two ways to, give up."""

import re
from itertools import pairwise
from typing import Any

from .english import ARTICLES, AUXILIARIES, DETERMINERS, FILLERS, JOINERS, PREPOSITIONS, QUESTION_WORDS
from .offer import Offer
from .parameter import Parameter
from .values import Spot
from .words import Word, at, listed

Placed = list[tuple[Spot, Parameter]]
_BETWEEN_LABEL_AND_VALUE = ARTICLES | {"of", "is", "=", ":", "number", "id", "called", "named", "as"}
_DIRECTIONS = {"from": "from", "to": "to", "into": "to"}


class Lost(Exception):
    """The stand-in can't account for the question. The text is the reason, and then what to do about it."""


def place(spots: list[Spot], words: list[Word]) -> Placed:
    """A value goes to the parameter that the words beside it name, or else to the only one left."""
    for spot in spots:  # "3 orders" and "order 3 more" count things, and name none
        after = at(words, spot.last + 1)
        spot.fits = {
            p: v for p, v in spot.fits.items() if not (p.is_id and (after.stem in p.labels or after.low == "more"))
        }
    labelled = [_labelled(spot, words) for spot in spots]
    for index, (left, right) in enumerate(pairwise(spots)):
        if not labelled[index + 1] and at(words, left.last + 1).low in JOINERS and right.first <= left.last + 3:
            labelled[index + 1] = [parameter for parameter in labelled[index] if parameter in right.fits]  # "7 and 8"
    choices = [named or _unlabelled(spot, words) for spot, named in zip(spots, labelled, strict=True)]
    for _ in spots:
        settled = {choice[0] for choice in choices if len(choice) == 1}
        choices = [[p for p in choice if p not in settled] if len(choice) > 1 else choice for choice in choices]
    open_ones = [index for index, choice in enumerate(choices) if len(choice) > 1]
    if open_ones and _go_in_order([spots[index] for index in open_ones], choices[open_ones[0]], words):
        for index, parameter in zip(open_ones, choices[open_ones[0]], strict=True):
            choices[index] = [parameter]
    return [(spot, choice[0]) for spot, choice in zip(spots, choices, strict=True) if len(choice) == 1]


def _labelled(spot: Spot, words: list[Word]) -> list[Parameter]:
    index = spot.first - 1
    while at(words, index).low in _BETWEEN_LABEL_AND_VALUE:
        index -= 1
    before, after = at(words, index), at(words, spot.last + 1)
    direction = "from" if before.number is not None else _DIRECTIONS.get(before.low)  # "5 km to miles"
    by_name = [p for p in spot.fits if before.stem in p.labels or after.stem in p.labels]
    by_direction = [p for p in spot.fits if direction and p.direction == direction]
    by_hint = [p for p in spot.fits if {before.stem, after.stem} & p.hints and not p.is_id and p.look != "name"]
    return by_direction or by_name or (by_hint if len(by_hint) == 1 else [])


def _unlabelled(spot: Spot, words: list[Word]) -> list[Parameter]:
    """With no label, a bare number or name can only be a value that is required."""
    before = at(words, spot.first - 1).low
    could_be_an_id = len(spot.fits) == 1 and before not in PREPOSITIONS - {"of", "for"}  # not "orders from 2026"
    return [
        parameter
        for parameter in spot.fits
        if parameter.required or parameter.look not in ("name", "text", "number", "integer", "id")
        if not (before in _DIRECTIONS and parameter.direction)
        if could_be_an_id or not parameter.is_id
    ]


def _go_in_order(spots: list[Spot], parameters: list[Parameter], words: list[Word]) -> bool:
    """Parameters such as a and b, or side1 and side2, take "3 and 4" in order."""
    alike = len({re.sub(r"^\w$|_?\d+$", "", parameter.name) for parameter in parameters}) == 1
    gaps = {word.low for left, right in pairwise(spots) for word in words[left.last + 1 : right.first]}
    fit = all(parameter in spot.fits for spot in spots for parameter in parameters)
    return alike and fit and len(spots) == len(parameters) and gaps <= {",", "and", "by", "plus", "to"}


def group(offer: Offer, placed: Placed, words: list[Word]) -> list[dict[str, Any]]:
    """One set of arguments for each thing that is asked about."""
    spots = {p: [spot for spot, owner in placed if owner is p] for p in offer.parameters}
    spots = {parameter: own for parameter, own in spots.items() if own}
    valued = {index for spot, _ in placed for index in spot.places}
    for parameter, own in spots.items():
        _require_a_list(offer, parameter, own, valued, words)
        _require_its_ends(offer, parameter, own, valued, words)
    varying = {p: own for p, own in spots.items() if len(own) > 1 and not p.many}
    shared = {p: own for p, own in spots.items() if p not in varying}
    rows = _rows(varying, shared, words) if varying else [{}]
    common = {p: [spot.fits[p] for spot in own] if p.many else own[0].fits[p] for p, own in shared.items()}
    return [{p.name: row[p].fits[p] if p in row else common[p] for p in spots} for row in rows]


def _require_a_list(offer: Offer, parameter: Parameter, own: list[Spot], valued: set[int], words: list[Word]) -> None:
    """Several values for one parameter must be plainly listed, with nothing else among them."""
    gaps = [[words[i].low for i in range(a.last + 1, b.first) if i not in valued] for a, b in pairwise(own)]
    gaps = [["and"] if "than" in gap and not offer.acts else gap for gap in gaps]  # "Is Rome warmer than Oslo?"
    is_list = all(set(gap) & JOINERS and not (offer.acts and "or" in gap) for gap in gaps)
    if parameter.look == "name":
        is_list &= all(set(gap) <= FILLERS for gap in gaps)
    is_terse_list = parameter.many or parameter.look == "owner/name" or (parameter.one_word and len(own) > 2)
    if not is_list or (gaps[-1:] == [[","]] and not is_terse_list):  # "Paris, France" is one city
        shown = listed([words[index] for spot in own for index in spot.places])
        raise Lost(f"I can't tell which of {shown} is the `{parameter.name}` for {offer.name}. Keep only one.")


def _require_its_ends(offer: Offer, parameter: Parameter, own: list[Spot], valued: set[int], words: list[Word]) -> None:
    """A list must not go on with something that wasn't taken for a value, as in "packaging and flask"."""
    start, end, doubtful = own[0].first, own[-1].last, []
    if parameter.look == "name" and at(words, start - 1).low in ("and", "or") and start - 2 not in valued:
        doubtful.append(at(words, start - 2))
    if at(words, end + 1).low in ("and", "or") and end + 2 not in valued:
        following = at(words, end + 2)
        if parameter.look == "name" and following.low not in DETERMINERS | QUESTION_WORDS | AUXILIARIES:
            doubtful.append(following)
        doubtful += [word for word in words[end + 2 :] if word.stem in parameter.labels]
    if doubtful:
        raise Lost(
            f"I can't tell whether {listed(doubtful[:1])} is another `{parameter.name}`. If so, put it in quotes."
        )


def _rows(
    varying: dict[Parameter, list[Spot]], shared: dict[Parameter, list[Spot]], words: list[Word]
) -> list[dict[Parameter, Spot]]:
    """Pair lists up, as in "Paris in fahrenheit and Shanghai in celsius"."""
    rows = [dict(zip(varying, spots, strict=True)) for spots in zip(*varying.values(), strict=False)]
    extents = [(min(s.first for s in row.values()), max(s.last for s in row.values())) for row in rows]
    in_turn = all(left[1] < right[0] for left, right in pairwise(extents))
    same_length = len({len(spots) for spots in varying.values()}) == 1
    # An optional value in the middle of a list may be meant for one member only.
    inside = any(extents[0][0] < own[0].first < extents[-1][0] and not p.required for p, own in shared.items())
    if inside or not same_length or not (in_turn or any(word.low == "respectively" for word in words)):
        names = " and ".join(f"`{parameter.name}`" for parameter in [*varying, *shared])
        raise Lost(f"I can't tell which values of {names} belong together. Ask about one at a time.")
    return rows

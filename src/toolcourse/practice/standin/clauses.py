"""Cut a question into clauses, each of which should ask for one thing."""

from dataclasses import replace
from difflib import get_close_matches

from .english import (
    ACTING,
    ASKING,
    AUXILIARIES,
    CLOSING,
    CONDITIONS,
    JOINERS,
    OPENING,
    PREPOSITIONS,
    QUESTION_WORDS,
    STOPS,
    SYNONYMS,
    TIMES,
)
from .offer import Offer
from .words import Word, at, split, split_name, stem

_STARTS_A_CLAUSE = QUESTION_WORDS | AUXILIARIES | ASKING | ACTING | {"then", "i"}
_WISHES = {"know", "wonder", "wondering", "curious", "want", "need", "like", "interested", "looking", "asking"}


def clauses(text: str, offers: list[Offer]) -> list[list[Word]]:
    """A clause ends with its sentence, or where a joiner leads to a new request: "..., and how many ..."."""
    words = _respelt(split(text), offers)
    parts: list[list[Word]] = [[]]
    for index, word in enumerate(words):
        before = at(words, index - 1)
        follows_joiner = before.low in JOINERS | {"so", "also"} and before.low != "or"
        starts = word.low in _STARTS_A_CLAUSE or any(offer.is_ordered_by(word) for offer in offers)
        if before.low in STOPS or (follows_joiner and starts):
            parts.append([])
        parts[-1].append(word)

    found: list[list[Word]] = []
    lead_in: list[Word] = []  # "For flask, what is ..." and "What is it in Rome? In celsius." are one request each
    for part in parts:
        clause = without_courtesy(part)
        if not clause:
            continue
        is_fragment = clause[0].low in PREPOSITIONS | {"use"} and part[0].low != "and"
        if is_fragment and not found:
            lead_in += clause
        elif is_fragment:
            found[-1] += clause
        else:
            found.append(clause + lead_in)
            lead_in = []
    return [*found, lead_in] if lead_in else found


def without_courtesy(words: list[Word]) -> list[Word]:
    def spoken() -> str:
        return "".join(f"{word.low.replace(' ', '_') or '_'} " for word in words)

    while closing := CLOSING.search(spoken()):
        words = words[: -closing[0].count(" ")]
    while opening := OPENING.match(spoken()):
        words = words[opening[0].count(" ") :]
    return words


def is_remark(clause: list[Word], text: str, offers: list[Offer]) -> bool:
    """Whether the clause states something and asks for nothing, as "I'm updating an old project" does."""
    lows = [word.low for word in clause]
    if set(lows) & _WISHES or text[clause[-1].end :].lstrip().startswith("?"):
        return False
    if lows[0] in ("i", "im", "we"):
        return True
    if lows[0] in ("my", "our") and not any(offer.weight(word) for offer in offers for word in clause):
        return True
    return (
        lows[0] in ("the", "my", "our", "it") and bool({"is", "was", "are", "'s"} & set(lows[1:])) and "of" not in lows
    )


def is_background(clause: list[Word]) -> bool:
    """Whether a remark can be passed over, because it sets no condition and gives no figure."""
    return not any(word.low in CONDITIONS or word.quoted or word.text[0].isdigit() for word in clause)


def _respelt(words: list[Word], offers: list[Offer]) -> list[Word]:
    """Mend a slip in one of the tools' longer words. A value keeps the spelling that it was given."""
    known = sorted(
        word for word in TIMES.union(*map(str.split, SYNONYMS), *(one.spellings for one in offers)) if len(word) >= 6
    )
    mended = []
    for index, word in enumerate(words):
        is_strange = word.low.isalpha() and not word.common and not any(offer.knows(word) for offer in offers)
        parts = split_name(word.text)
        if "_" in word.text and any(all(offer.knows(part) for part in parts) for offer in offers):
            mended += [replace(part, start=word.start, end=word.end, opens=False) for part in parts]  # requires_python
            continue
        if is_strange and len(word.low) >= 5 and not word.capitalised and at(words, index - 1).low not in PREPOSITIONS:
            for match in get_close_matches(word.low, [one for one in known if one[0] == word.low[0]], 1, 0.83):
                if not word.low.startswith(match):  # "refundable" is no slip
                    word = replace(word, low=match, stem=stem(match))
        mended.append(word)
    return mended

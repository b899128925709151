"""Cut a question into clauses, each of which should ask for one thing."""

from dataclasses import replace
from difflib import get_close_matches

from .english import CLOSING, JOINERS, OPENING, PREPOSITIONS, STARTS_A_CLAUSE, STOPS, SYNONYMS, TIMES
from .offer import Offer
from .values import SPELT
from .words import Word, at, split, split_name, stem

_WISHES = {"know", "wonder", "wondering", "curious", "want", "need", "like", "interested", "looking", "asking", "meant"}


def clauses(text: str, offers: list[Offer]) -> list[list[Word]]:
    """A clause ends with its sentence, or where a joiner leads to a new request: "..., and how many ..."."""
    words = _respelt(split(text), offers)
    parts: list[list[Word]] = [[]]
    for index, word in enumerate(words):
        before = at(words, index - 1)
        follows_joiner = before.low in JOINERS | {"so", "also"} and before.low != "or"
        starts = word.low in STARTS_A_CLAUSE or any(offer.is_ordered_by(word) for offer in offers)
        if before.low in STOPS or (follows_joiner and starts):
            parts.append([])
        parts[-1].append(word)

    found: list[list[Word]] = []
    lead_in: list[Word] = []  # "For flask, what is ..." and "What is it in Rome? In celsius." are one request each
    for part in parts:
        clause = without_courtesy(part)
        if not clause:
            continue
        if clause[0].low in ("make", "set") and any(offer.makes(at(clause, 2)) for offer in offers):
            clause = clause[1:]  # "Make a booking"
        is_fragment = clause[0].low in PREPOSITIONS | {"use"} and part[0].low != "and"
        if is_fragment:
            (found[-1] if found else lead_in).extend(clause)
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


def is_remark(clause: list[Word], text: str) -> bool:
    """Whether the clause states something and asks for nothing, as "I'm updating an old project" does."""
    lows = [word.low for word in clause]
    if set(lows) & _WISHES or text[clause[-1].end :].lstrip().startswith("?"):
        return False
    if lows[0] in ("i", "im", "we"):
        return True
    has_a_verb = bool({"is", "was", "are", "'s"} & set(lows))
    return lows[0] in ("the", "my", "our", "it") and has_a_verb and "of" not in lows


def _respelt(words: list[Word], offers: list[Offer]) -> list[Word]:
    """Mend a slip in one of the tools' longer words. A value keeps the spelling that it was given."""
    known = sorted(TIMES.union(*map(str.split, SYNONYMS), *(offer.spellings for offer in offers)))
    mended = []
    for index, word in enumerate(words):
        is_strange = word.low.isalpha() and not word.common and not any(offer.knows(word) for offer in offers)
        parts = split_name(word.text)
        counts = len(parts) == 2 and "-" in word.text and (parts[0].number or parts[0].low in SPELT)  # five-day
        named = parts[1:] if counts else parts if "_" in word.text else []  # requires_python
        if named and any(all(offer.knows(part) for part in named) for offer in offers):
            mended += [replace(part, start=word.start, end=word.end, opens=False) for part in parts]
            continue
        if is_strange and len(word.low) >= 5 and not word.capitalised and at(words, index - 1).low not in PREPOSITIONS:
            for match in get_close_matches(
                word.low, [k for k in known if len(k) >= 6 and k[0] == word.low[0]], 1, 0.83
            ):
                if not word.low.startswith(match):  # "refundable" is no slip
                    word = replace(word, low=match, stem=stem(match))
        mended.append(word)
    return mended

"""Fill a tool's parameters from the words of a question. A value that isn't there is left out, never made up."""

import re
from itertools import islice, product
from typing import Any

from .offer import Offer, Parameter
from .words import ARTICLES, CURRENCIES, FROM, HAN, JOINERS, LEADS_TO_A_VALUE, STOPS, SUM, TO, Word, stem

Found = dict[str, list[Any]]  # for each parameter, every value that the question gives


class Reader:
    """Reads one tool's part of a question. `explained` holds the stems that the chosen tools account for."""

    def __init__(self, offer: Offer, question: list[Word], part: list[Word], explained: set[str]) -> None:
        self.offer, self.question, self.explained = offer, question, explained
        self.unused = list(part)

    def read(self) -> Found:
        found: Found = {}
        # Values with a telling look go first, so that looser parameters don't take their words.
        order = sorted(self.offer.parameters, key=lambda p: (not p.enum, not p.shape, p.kind == "string", p.free_text))
        if route := self.offer.route:
            found = self._route(*route)
            order = [parameter for parameter in order if parameter not in route]
        for parameter in order:
            if values := self._values(parameter):
                found[parameter.name] = [values] if parameter.many else values
        # A number that fits nowhere means that the question was not understood.
        counts = any(parameter.kind in ("number", "integer") for parameter in self.offer.parameters)
        takes_text = any(parameter.free_text for parameter in self.offer.parameters)
        return {} if counts and not takes_text and any(word.number is not None for word in self.unused) else found

    def _route(self, source: Parameter, target: Parameter) -> Found:
        """In "5 km to miles" and "how many miles is 5 km", the source follows the number or "from"."""
        spots = self._options(source) if source.enum or source.shape else [name[:2] for name in self._names(source)]
        sources = [
            spot for spot in spots if self._before(spot[0]).number is not None or self._before(spot[0]).low in FROM
        ]
        if not sources and len(spots) == 2 and self._before(spots[1][0]).low in TO:
            sources = spots[:1]
        targets = [spot for spot in spots if spot not in sources]
        self._take([word for word, _ in spots])
        return {p.name: [value for _, value in spot] for p, spot in ((source, sources), (target, targets)) if spot}

    def _values(self, parameter: Parameter) -> list[Any]:
        if parameter.enum or parameter.shape:
            spots = self._options(parameter)
        elif parameter.kind in ("number", "integer"):
            spots = self._numbers(parameter)
        elif parameter.kind != "string":
            return []
        elif "expression" in parameter.name:
            spots = [(word, word.text) for word in self.unused if re.fullmatch(SUM, word.text)]
        elif parameter.free_text:
            return self._phrase() if parameter.required else []
        else:
            spots = self._subjects(parameter)
        self._take([word for word, _ in spots])
        return list(dict.fromkeys(value for _, value in spots))

    def _options(self, parameter: Parameter) -> list[tuple[Word, Any]]:
        """The words that are one of an enum's values, or that have the parameter's look."""
        spots: list[tuple[Word, Any]] = []
        for word in self.unused:
            code = word.text.isupper() and len(word.text) == 3
            if parameter.enum:
                named = [option for option in parameter.enum if stem(str(option)) == word.stem and not word.small]
                spots += [(word, option) for option in named[:1]]
            elif parameter.shape and word.stem in CURRENCIES and re.fullmatch(parameter.shape, word.stem):
                spots.append((word, word.stem.upper()))
            elif parameter.shape and re.fullmatch(parameter.shape, word.text):
                if not word.text.isalpha() or code or not (word.small or word.stem in self.explained):
                    spots.append((word, word.text.upper() if word.text.isalpha() else word.text))
            elif parameter.shape:  # "httpx", where the description's example is "encode/httpx"
                spots += [(word, example) for example in parameter.examples if example.endswith("/" + word.text)]
        return spots

    def _numbers(self, parameter: Parameter) -> list[tuple[Word, Any]]:
        numbers = [word for word in self.unused if word.number is not None]
        rivals = [p for p in self.offer.parameters if p.kind in ("number", "integer") and p.required and p != parameter]
        labelled = [word for word in numbers if parameter.labels & {w.stem for w in self._around(word)}]
        if labelled or not parameter.required:
            numbers = labelled
        elif rivals:  # With no label to go by, numbers are taken in order, and only if none is left over.
            later = [p for p in self.offer.parameters[self.offer.parameters.index(parameter) :] if p in rivals]
            numbers = numbers[:1] if len(numbers) == len(later) + 1 else []
        return [(word, word.number) for word in numbers]

    def _names(self, parameter: Parameter) -> list[tuple[Word, str, int]]:
        """Words that nothing else explains, each with how strongly the sentence points at it."""
        one_word = bool(parameter.examples) and all(example.islower() for example in parameter.examples)
        names: list[tuple[Word, str, int]] = []
        for word in self.unused:
            shown = word.quoted or word.text in parameter.examples
            is_id = word.number is not None and self._before(word).stem in parameter.labels
            if not (shown or is_id) and (word.small or word.number is not None or word.stem in self.explained):
                continue
            before, after = self._before(word), self._at(word.at + 1)
            if names and not one_word and not shown and self._continues(names[-1], word):
                names[-1] = (names[-1][0], f"{names[-1][1]} {word.text}", names[-1][2])
                continue
            marked = (
                (word.text[0].isupper() and before.low not in STOPS)
                or re.search(r"[\d./_-]", word.text)
                or re.search(HAN, before.text + word.text + after.text)
            )
            led = before.low in LEADS_TO_A_VALUE or before.stem in self.offer.weights or before.low == ":"
            led &= not (before.low in ("is", "are") and before.at < word.at - 1)  # "is the ..." starts a description
            owns = after.low == "s" or after.stem in self.offer.purpose
            text = word.text.rpartition("/")[2] if one_word and not word.quoted else word.text
            names.append((word, text, 4 * shown + 2 * bool(marked) + (2 if led else owns)))
        return names

    def _continues(self, name: tuple[Word, str, int], word: Word) -> bool:
        first, text, _ = name
        return first.at + len(text.split()) == word.at and first.at > 0 and text[0].isupper() == word.text[0].isupper()

    def _subjects(self, parameter: Parameter) -> list[tuple[Word, Any]]:
        """The name that the sentence points at most, with any that are listed beside it."""
        names = self._names(parameter)
        rivals = [p for p in self.offer.parameters if p.kind == "string" and p.required and p != parameter]
        if not parameter.required or any(not (p.enum or p.shape or p.free_text) for p in rivals):
            names = [name for name in names if parameter.labels & {word.stem for word in self._around(name[0])}]
        lists: list[list[tuple[Word, str, int]]] = []
        for name in names:
            last = lists[-1][-1] if lists else name
            if self._qualifies(last, name):
                lists[-1][-1] = (last[0], f"{last[1]}, {name[1]}", last[2])
                continue
            between = {word.low for word in self.question[last[0].at + len(last[1].split()) : name[0].at]}
            if between & JOINERS and between <= JOINERS | ARTICLES | LEADS_TO_A_VALUE | {"s", "what"}:
                lists[-1].append(name)
            else:
                lists.append([name])
        strengths = [max(len(group) > 1, *(name[2] for name in group)) for group in lists]
        best = [group for group, strength in zip(lists, strengths, strict=True) if strength == max(strengths) > 0]
        if len(best) > 1 and not any(
            w.low in JOINERS | STOPS for w in self.question[best[0][0][0].at : best[1][0][0].at]
        ):
            return []  # two readings, and no way to choose
        return [(word, text) for group in best for word, text, _ in group]

    def _qualifies(self, first: tuple[Word, str, int], second: tuple[Word, str, int]) -> bool:
        """A name such as "Paris, France" is one, where "Paris, Rome and Oslo" is three."""
        before, after = self._at(second[0].at - 1), self._at(second[0].at + len(second[1].split()))
        beside = before.at == first[0].at + len(first[1].split()) and self._at(first[0].at - 1).low != ","
        return beside and before.low == "," and after.low not in JOINERS and first[1].istitle() and second[1].istitle()

    def _phrase(self) -> list[str]:
        """Free text: in quotes, after a colon, or between the tool's own words, as in "add ... to my list"."""
        if quoted := [word.text for word in self.unused if word.quoted]:
            return quoted
        colon = next((word.at for word in self.unused if word.low == ":"), None)
        words = [word for word in self.unused if colon is None or word.at > colon]
        own = [word for word in words if not word.small and (colon is not None or word.stem not in self.explained)]
        if not own or not any(word.stem in self.offer.purpose for word in self.question[: own[0].at]):
            return []
        text = " ".join(word.text for word in self.question[own[0].at : own[-1].at + 1])
        return [re.sub(rf" (?=[,.;:])|(?<={HAN}) ", "", text)]

    def _at(self, at: int) -> Word:
        return self.question[at] if 0 <= at < len(self.question) else Word(".", at, False, ".", ".")

    def _before(self, word: Word) -> Word:
        before = self._at(word.at - 1)
        return self._at(word.at - 2) if before.low in ARTICLES and before.text != "à" else before

    def _around(self, word: Word) -> list[Word]:
        before = self._before(word)
        return [self._before(before) if before.small and before.low not in JOINERS else before, self._at(word.at + 1)]

    def _take(self, words: list[Word]) -> None:
        self.unused = [word for word in self.unused if word not in words]


def combinations(found: Found) -> list[dict[str, Any]]:
    """One set of arguments for each thing asked about: lists of one length pair up, and single values are shared."""
    if len({len(values) for values in found.values()}) == 1:
        return [dict(zip(found, values, strict=True)) for values in zip(*found.values(), strict=True)]
    return [dict(zip(found, values, strict=True)) for values in islice(product(*found.values()), 50)]

"""Split a question or a description into words that can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .english import ORDINARY, PHRASES, QUESTION_FILLERS, STOPS, SYNONYMS

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
SUM = r"\(*\d[\d.]*(?:\)*(?: ?[+*^]+ ?| [-/] )\(*\d[\d.]*)+\)*(?<!\.)"
_WORD = re.compile(
    "|".join(
        [
            r"""["“`](?P<double>[^"”`]{1,300})["”`]""",
            r"(?<!\w)['‘](?P<single>[^'’]{1,300})['’](?!\w)",
            rf"\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}),? \d{{4}}\b",  # 1 March 2027
            r"\b\d\d?(?::\d\d)? ?[ap]m\b",
            rf"\b(?:{'|'.join(PHRASES)})\b",
            SUM,
            r"(?<![\w.])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?\b",  # 1,250
            r"(?<!\w)-\d[\d.]*\b",
            r"\w+n['’]t\b",
            r"(?<=\w)['’](?:s|m|re|ve|d|ll)\b|(?<=s)['’](?!\w)",
            r"(?:[~.]*/|\.)?\w(?:(?:[\w.+/:@-]|['’](?=\w{3}))*\w)?[+#]*",
            r"[,;:&.?!=%$€£<>+*/°]",
        ]
    ),
    re.IGNORECASE,
)


@lru_cache(maxsize=10_000)
def stem(word: str) -> str:
    """What "requires", "required" and "requirements" have in common."""
    clipped = re.sub(r"(?<=\w{3})(e?ments?|enc(y|ies)|ity|ies|ied|ings?|ed|es|(?<!s)s|e|y)$", "", word.casefold())
    return re.sub(r"(?<=\w{2})(\w)\1$", r"\1", clipped.replace("-", ""))


_SENSES = {stem(word): stem(line.split()[0]) for line in SYNONYMS for word in line.split()}


def sense(of_stem: str) -> str:
    """The same for all synonyms."""
    return _SENSES.get(of_stem, of_stem)


@dataclass(frozen=True)
class Word:
    text: str
    low: str  # in lower case, or "" when in quotes, so that it matches no word list
    stem: str
    start: int = 0  # its place in the text
    end: int = 0
    opens: bool = False  # whether it is the first of its sentence

    @property
    def quoted(self) -> bool:
        return bool(self.text) and not self.low

    @property
    def capitalised(self) -> bool:
        """Whether its capital says that it is a name."""
        return self.text[:1].isupper() and not self.opens and self.text != "I"

    @property
    def common(self) -> bool:
        """Whether it is part of the stand-in's own English."""
        return self.low in QUESTION_FILLERS or self.low in ORDINARY or self.stem in _SENSES

    @property
    def number(self) -> float | None:
        if not re.fullmatch(r"-?\d[\d,]{0,30}(\.\d{1,30})?", self.low):
            return None
        return float(self.low.replace(",", "")) if "." in self.low else int(self.low.replace(",", ""))


NOTHING = Word("", "", "")


def at(words: list[Word], index: int) -> Word:
    return words[index] if 0 <= index < len(words) else NOTHING


def split(text: str) -> list[Word]:
    words: list[Word] = []
    for match in _WORD.finditer(text):
        quote = match["double"] or match["single"]
        low = "" if quote else match[0].casefold().replace("’", "'")
        low = next((word for phrase, word in PHRASES.items() if re.fullmatch(phrase, low)), low) if " " in low else low
        if re.fullmatch(r"\w+n't|(do|does|did|is|ca|wo)nt|cannot", low):
            low = "not"
        low = "'s" if low == "'" else low  # pandas' dependencies
        opens = not words or words[-1].low in STOPS
        words.append(Word(quote or match[0], low, stem(low), match.start(), match.end(), opens))
    return words


def split_name(name: str) -> list[Word]:
    """The words of get_weather, getWeather or get-weather."""
    return split(re.sub(r"(?<=[a-z])(?=[A-Z])|[-_.]", " ", name).lower())


def listed(words: list[Word]) -> str:
    """Words as a reason shows them."""
    return ", ".join(f'"{text[:40]}"' for text in list(dict.fromkeys(word.text for word in words))[:6])

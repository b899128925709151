"""Split a question or a description into words that can be compared, in English, French or Chinese."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


JOINERS = _set(", and or vs versus & ; et ou 和 与 跟 、 ， 以及 还有")
STOPS = _set(". ? ! 。 ？ ！")
ARTICLES = _set("the a an my our both le la les l un une ma mon mes")
FROM, TO = _set("from de depuis 从"), _set("to into in en vers 到 换成")
LEADS_TO_A_VALUE = FROM | TO | _set("of for about at on as up is are does do has can called named with a d du pour sur")
SMALL = JOINERS | STOPS | ARTICLES | LEADS_TO_A_VALUE | _set(
    """: i me we us you your it its they them their this that these those there here s t m re ve ll what which who
    when where how many much be was were been am did have had will would could should may might must not no yes if so
    but than then too also just only very really please thanks thank hi hello hey tell give get got know want wonder
    wondering like let lets see check look go going use used using say any some each all one ones other by out over
    now today tomorrow tonight currently right nowadays days still yet ever again moment exactly actually quick quickly
    able available compare between given specific specified return returns kindly curious help outside worth same more
    most newer older two three quel quelle quels quelles est sont ce cette c qu que quoi il elle je j tu vous moi fait font y au aux
    des dans combien aujourd hui maintenant demain plait dis donne peux pouvez ne pas avec par se
    的 了 吗 呢 是 在 请 请问 我 你 帮 把 一下 什么 多少 怎么样 如何 今天 明天 现在 目前 告诉 一个 分别 有 用 等于"""
)  # fmt: skip
_SAME = ("latest newest current recent 最新", "version release 版本", "need require", "add put create remind",
         "list show", "delete remove", "find search", "weather temperature rain warm cold hot météo temps 天气", "convert exchange",
         "km kilometer kilometre", "kg kilogram", "usd dollar", "eur euro", "jpy yen", "cny yuan")  # fmt: skip
HAN = r"[\u3400-\u9fff]"
SUM = r"\(*\d[\d.]*(?:\)*(?: ?[+*^]+ ?| [-/] )\(*\d[\d.]*)+\)*(?<!\.)"
_TOKEN = re.compile(
    r"""["“«「`]\s*(?P<a>[^"”»」`]{1,300}?)\s*["”»」`]|(?<!\w)['‘](?P<b>[^'’]{1,300})['’](?!\w)"""
    f"|{SUM}"
    r"|(?<![\w.])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|(?<!\w)-\d[\d.]*\b|\w(?:[\w.+/:@-]*\w)?|[,;:&.?!、，。？！]"
)


def _folded(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def _clipped(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ed|es|ez|er|s|e|y)$", "", _folded(word).replace("-", ""))[:6]


_SYNONYMS = {_clipped(word): _clipped(group.split()[0]) for group in _SAME for word in group.split()}


CURRENCIES = ("usd", "eur", "jpy", "cny")


def stem(word: str) -> str:
    return _SYNONYMS.get(_clipped(word), _clipped(word))


@dataclass(frozen=True)
class Word:
    text: str
    at: int  # its place among the words
    quoted: bool
    low: str
    stem: str

    @property
    def small(self) -> bool:
        return not self.quoted and all(part in SMALL for part in self.low.split("-")) and self.low != "to-do"

    @property
    def number(self) -> float | None:
        if not re.fullmatch(r"-?\d[\d,]{0,30}(\.\d+)?", self.text):
            return None
        return (float if "." in self.text else int)(self.text.replace(",", ""))


def split(text: str, known: Iterable[str] = ()) -> list[Word]:
    """Chinese has no spaces, so it is cut wherever a small word or a `known` one stands."""
    if re.search(HAN, text):
        cuts = sorted(
            (word for word in {*known, *SMALL, *_SYNONYMS} if re.match(HAN, word)), key=lambda w: (-len(w), w)
        )
        text = re.sub("|".join(map(re.escape, cuts)), r" \g<0> ", re.sub(f"{HAN}+", r" \g<0> ", text))
    text = re.sub(r"(?<![\w./-])(\d+(?:\.\d+)?)([a-zA-Z]{1,3})\b", r"\1 \2", text)  # 5km
    found = [(match["a"] or match["b"], match[0]) for match in _TOKEN.finditer(text)]
    texts = [(quote or word, bool(quote)) for quote, word in found]
    return [Word(word, at, quoted, _folded(word), stem(word)) for at, (word, quoted) in enumerate(texts)]


def stems(text: str) -> dict[str, float]:
    """The meaningful words of a description or a name. A proper noun, such as Python, says half as much."""
    weights: dict[str, float] = {}
    for word in split(text.replace("_", " ")):
        if re.match(HAN, word.text) and not word.small:
            weights |= {stem(word.text[i : i + 2]): 1.0 for i in range(len(word.text) - 1)}
        elif not word.small and word.number is None:
            weights.setdefault(word.stem, 0.5 if word.at and word.text[0].isupper() else 1.0)
    return weights


def name_stems(name: str) -> dict[str, float]:
    return stems(re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", name).lower())

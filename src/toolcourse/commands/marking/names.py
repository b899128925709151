"""What the name of a handed-in file or folder says: whose it is, which exercise, and whether it is a copy."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from .exercises import Exercise

PINNED = re.compile(r"@(?P<student>.+?)(\.ipynb)?")  # the teacher's word that this is one student
MOODLE = re.compile(r"(?P<student>.+_\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<student>.+)_attempt_(?P<order>\d{4}(-\d\d){5})_?(?P<file>.*)")
BRIGHTSPACE = re.compile(r"(?P<student>\d+-\d+ - .+?) - (?P<date>[^-]+ 20\d\d \d{3,4}( [AP]M)?)( - (?P<file>.+))?")
CANVAS = re.compile(r"(?P<student>.+?_\d+)_((?P<order>\d{3,})_(?P<file>.+)|(link|text)\.html)")
COPY = re.compile(r"-Copy\d+|( -)? copy( \d+)?$|^Copy of ", re.IGNORECASE)
DOWNLOAD_NUMBER = re.compile(r" ?\(\d+\)")
# Any other word is taken for a name. Some of these are names too, which is what `as_typed` is for.
NOT_NAMES = (
    r"(hw|homework|ex|exercises?|assignment|lab|lesson|week|task|part|version|untitled|attempt)([ _-]?\d\d?)?|v\d\d?"
    r"|final|done|fixed|new|old|late|draft|backup|resubmit(ted)?|my|mine|work|answers?|solutions?|solved|notebooks?"
    r"|submissions?|attachment\(s\)|all|archive|sent|index|readme|report|rubric|data|helpers?"
    r"|(tool)?course|tool.calling(.step.by.step)?|main|20\d\d[_-]\d\d[_-]\d\d"
)


@dataclass(frozen=True)
class Upload:
    student: str
    file: str  # the name that the student gave it
    order: int  # higher is later, and 0 is unknown
    certain: bool  # a name in Canvas's form could also be one that somebody typed


def upload(name: str) -> Upload | None:
    """The parts of a name that a learning platform made, or that the teacher put @ before."""
    for form in (PINNED, MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS):
        if found := form.fullmatch(re.sub(r"_(LATE|late)(?=_\d)", "", name)):
            parts = found.groupdict("")
            order = int(parts.get("order", "").replace("-", "") or _minute(parts.get("date", "")))
            return Upload(parts["student"], parts.get("file", ""), order, certain=form is not CANVAS)
    return None


def _minute(date: str) -> str:
    try:
        return f"{datetime.strptime(re.sub(r' (?=... .M$)', ' 0', date), '%b %d, %Y %I%M %p'):%Y%m%d%H%M}"
    except ValueError:
        return "0"


def stem(name: str) -> str:
    return re.sub(r"(\.ipynb|\.tar)?\.[A-Za-z0-9]+$", "", name, flags=re.IGNORECASE)


def words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s_.,/()-]+", unicodedata.normalize("NFC", name).casefold()))


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


def _spellings(exercise: Exercise) -> str:
    return r"[\W_]".join(map(re.escape, words(exercise.name)))


def exercise_in(name: str, known: list[Exercise]) -> Exercise | None:
    found = [exercise for exercise in known if _whole(_spellings(exercise)).search(name)]
    return max(found, key=lambda exercise: len(exercise.name), default=None)


def signature(text: str, known: list[Exercise], held: Iterable[Exercise], besides: str = "") -> str:
    """What is left of a name without the words for the work: "ana" of ana_03_httpxx_final, or of ana_3 if it holds 03."""
    text, noise = COPY.sub("", text), [NOT_NAMES, *map(re.escape, words(besides))]
    if named := exercise_in(text, known):
        text = _whole(rf"{_spellings(named)}(-\d\d?)?").sub("/", DOWNLOAD_NUMBER.sub("", text))
    else:
        for word in (word for exercise in held for word in words(exercise.name)):
            if word.isdecimal():
                noise.append(rf"(?<!student.)(?<!group.)(?<!team.)0?{int(word)}")
            elif len(word) > 3:
                noise.append(re.escape(word))
    pieces = _whole("|".join(noise)).sub("/", text).split("/")
    name = "_".join(piece.strip(" _-.,") for piece in pieces if words(piece))
    return "" if DOWNLOAD_NUMBER.fullmatch(name) else name


def as_typed(text: str, name: str, known: list[Exercise]) -> tuple[str, ...]:
    """A name with the words that stand right beside it: ("tom", "new") for Tom in "Tom New_09_final"."""
    text = DOWNLOAD_NUMBER.sub("", COPY.sub("", text))
    if named := exercise_in(text, known):
        text = _whole(_spellings(named)).sub("/", text)
    parts = [words(part) for part in re.split(r"/|[^\W_]*\d+", text)]
    return tuple(word for part in parts if set(part) & set(words(name)) for word in part)

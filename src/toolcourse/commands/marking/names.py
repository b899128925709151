"""What the name of a handed-in file says: whose it is, which exercise, and whether it is a copy."""

import re
from dataclasses import dataclass

from .exercises import Exercise

MOODLE = re.compile(r"(?P<student>.+_\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<student>.+)_attempt_(?P<time>\d{4}(-\d\d){5})_?(?P<file>.*)")
# The student's number, then the file's. A year and a month are not those.
CANVAS = re.compile(r"(?P<student>.+?_(?!20\d\d_\d\d?_)\d+)_\d+_(?P<file>.+)")
LATE = re.compile(r"_(LATE|late)(?=_\d)")
UPLOAD_NUMBER = re.compile(r"-(\d{1,2})(?=\.\w+$|$)")  # Canvas adds it to a name that was uploaded before
COPY = re.compile(r"-Copy\d+|( -)? copy( \d+)?$|^Copy of ", re.IGNORECASE)
DOWNLOAD_NUMBER = re.compile(r" ?\(\d+\)$|-\d{1,2}$")


@dataclass(frozen=True)
class Upload:
    student: str
    file: str  # the name that the student gave it
    order: tuple[str, int] = ("", 0)  # higher is later
    certain: bool = True  # a name in Canvas's form could also be one that somebody typed


def stem(name: str) -> str:
    return re.sub(r"(\.ipynb)?\.[A-Za-z0-9]+$", "", name, flags=re.IGNORECASE)


def _place_of(exercise: Exercise, name: str) -> re.Match[str] | None:
    words = r"[\W_]".join(map(re.escape, re.split(r"[\W_]", exercise.name)))
    return re.search(rf"(?<![^\W_]){words}(?![^\W_])", name, re.IGNORECASE)


def exercise_in(name: str, known: list[Exercise]) -> Exercise | None:
    found = [exercise for exercise in known if _place_of(exercise, name)]
    return max(found, key=lambda exercise: len(exercise.name), default=None)


def upload(name: str, known: list[Exercise]) -> Upload | None:
    """The parts of a name that Moodle, Blackboard or Canvas made."""
    if found := MOODLE.fullmatch(name):
        return Upload(found["student"], found["file"])
    if found := BLACKBOARD.fullmatch(name):
        return Upload(found["student"], found["file"], (found["time"], 0))
    found = CANVAS.fullmatch(LATE.sub("", name))
    # In ana_123_03_httpxx, 03 belongs to the exercise's name.
    if found and exercise_in(found["file"], known) == exercise_in(name, known):
        number = UPLOAD_NUMBER.search(found["file"])
        order = ("", int(number[1]) if number else 0)
        return Upload(found["student"], UPLOAD_NUMBER.sub("", found["file"]), order, certain=False)
    return None


def signature(name: str, known: list[Exercise]) -> str | None:
    """What a file's name holds besides an exercise's: "ana" in ana_03_httpxx.ipynb. None if it has no exercise's."""
    plain = LATE.sub("", COPY.sub("", DOWNLOAD_NUMBER.sub("", stem(name))))
    exercise = exercise_in(plain, known)
    place = exercise and _place_of(exercise, plain)
    if not place:
        return None
    sides = (plain[: place.start()], plain[place.end() :])
    return "_".join(filter(None, (side.strip(" _-.") for side in sides)))

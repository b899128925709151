"""Self-tests, whose answers stay hidden until one is chosen."""

import tomllib
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w

from .markup import box, prose
from .panel import Panel, button

QUESTIONS = Path(__file__).parents[1] / "data" / "self_tests.toml"


def self_test(lesson: str, path: str | Path = QUESTIONS) -> Panel:
    """A lesson's questions, from a TOML file that the learner isn't looking at."""
    tests = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    if lesson not in tests:
        raise ValueError(f"There is no self-test {lesson!r}. Choose from: {', '.join(tests)}.")
    children, static = [], []
    for number, question in enumerate(tests[lesson], start=1):
        asked = f"<p><b>{number}. {prose(question['ask'])}</b></p>"
        options = dict(zip("abcdefgh", question["options"], strict=False))
        reply = w.HTML()
        children.append(w.HTML(asked))
        for letter, option in options.items():
            feedback = box("good" if option.get("right") else "bad", _verdict(letter, option))
            children.append(
                button(f"{letter}. {option['say'].replace('`', '')}", partial(setattr, reply, "value", feedback))
            )
        children.append(reply)
        listed = "<br>".join(f"{letter}. {prose(option['say'])}" for letter, option in options.items())
        reasons = "<br>".join(_verdict(letter, option) for letter, option in options.items())
        static.append(f"{asked}<p>{listed}</p><details><summary>Answer</summary><p>{reasons}</p></details>\n")
    return Panel("Self-test", children, "".join(static))


def _verdict(letter: str, option: dict[str, Any]) -> str:
    return f"<b>{letter} is {'right' if option.get('right') else 'not it'}.</b> {prose(option['why'])}"

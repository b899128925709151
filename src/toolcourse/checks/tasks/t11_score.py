from functools import partial
from typing import Any

from ..marking import attempt, expect, task


@task("11.same_calls", hints=[
    "The same arguments can be written in many ways. Compare parsed values, not text.",
    "Order doesn't matter, but number does. Copy `expected`, and remove each call from the copy as you find it.",
])  # fmt: skip
def same_calls(work: Any) -> None:
    one, two = ("add", {"a": 1, "b": 2}), ("now", dict[str, int]())
    for calls, wanted, same, cause in (
        ([("add", '{"a": 1, "b": 2}')], [one], True, "These are the same."),
        ([("add", '{"b":2,"a":1}')], [one], True, "Spacing and the order of keys make no difference. Parse the text."),
        ([("now", "{}"), ("add", '{"a": 1, "b": 2}')], [one, two], True, "Calls may come in any order."),
        ([("add", '{"a": 1, "b": 3}')], [one], False, "The values must match."),
        ([("sub", '{"a": 1, "b": 2}')], [one], False, "The names must match."),
        ([("now", "{}"), ("now", "{}")], [two, one], False, "Each expected call must be matched once."),
        ([("now", "{}"), ("now", "{}")], [two], False, "A call made twice is one call too many."),
        ([("now", "{}")], [two, one], False, "A missing call is wrong."),
        ([("now", "{}")], [], False, "A needless call is wrong."),
        ([("now", "{")], [two], False, "Broken JSON is a wrong call, not a crash."),
        ([], [], True, "No call is right when none is expected."),
    ):
        when = f"same_calls({calls}, {wanted})"
        expect(attempt(partial(work, calls, list(wanted)), when=when, cause=cause), same, when=when, cause=cause)


@task("11.compare", hints=[
    "Loop over the questions of `before`, and skip one that `after` lacks.",
    "Look each up by its text. The two dicts may be in different orders.",
])  # fmt: skip
def compare(work: Any) -> None:
    for before, after, fixed, broken, cause in (
        ({"a": False, "b": True}, {"a": True, "b": True}, ["a"], [], "Fixed means wrong before and right after."),
        (
            {"x": True, "y": False},
            {"y": True, "x": False},
            ["y"],
            ["x"],
            "Pair by question, not by position. Equal totals can hide changes.",
        ),
        ({"q": False, "p": False, "r": False}, {"q": True, "p": True, "r": False}, ["p", "q"], [], "Sort each list."),
        (
            {"a": True, "b": False},
            {"b": False, "c": True},
            [],
            [],
            "A question that only one run has can't be compared.",
        ),
    ):
        when = f"compare({before}, {after})"
        expect(
            attempt(partial(work, before, after), when=when, cause=cause),
            {"fixed": fixed, "broken": broken},
            when=when,
            cause=cause,
        )

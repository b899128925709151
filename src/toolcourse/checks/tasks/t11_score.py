import json
from itertools import product
from typing import Any

from ..registry import task
from .support.trying import call


@task("11.same_calls", hints=[
    "The same arguments can be written in many ways. Compare parsed values, not text.",
    "Order doesn't matter, but number does. Copy `expected`, and remove each call from the copy as you find it.",
])  # fmt: skip
def same_calls(work: Any) -> None:
    add, now, tag = ("add", {"a": 1, "b": 2}), ("now", dict[str, Any]()), ("tag", {"as": ["x y"], "on": {"z": True}})
    cases: list[tuple[list[Any], list[Any], bool, str]] = [
        ([("add", '{"a": 1, "b": 2}')], [add], True, "These are the same."),
        ([("add", '{"b":2,"a":1}')], [add], True, "Spacing and the order of keys make no difference. Parse the text."),
        ([("tag", '{"on": {"z": true}, "as": ["x y"]}')], [tag], True, "Arguments can hold lists, objects and true."),
        ([("now", "{}"), ("add", '{"a": 1, "b": 2}')], [add, now], True, "Calls may come in any order."),
        (
            [("add", '{"b": 2, "a": 1}'), ("add", '{"a": 5, "b": 6}')],
            [add, ("add", {"a": 5, "b": 6})],
            True,
            "The order of keys makes no difference, so it must not affect a sort either.",
        ),
        ([("add", '{"a": 1, "b": 3}')], [add], False, "The values must match."),
        ([("add", '{"a": 1, "b": "2"}')], [add], False, "The values must match, and text is not a number."),
        ([("add", '{"a": 1}')], [add], False, "A missing argument is wrong."),
        ([("now", '{"a": 1}')], [now], False, "An extra argument is wrong."),
        ([("sub", '{"a": 1, "b": 2}')], [add], False, "The names must match."),
        ([("add", "{}"), ("now", '{"a": 1, "b": 2}')], [add, now], False, "A name goes with its own arguments."),
        ([("now", "{")], [now], False, "Broken JSON is a wrong call, not a crash."),
        ([("now", "{}"), ("now", "{")], [now], False, "A broken call is wrong, so it can't be passed over."),
        ([("add", "[1, 2]")], [add], False, "Arguments can parse, and still not be an object."),
    ]
    # Every pair of short lists. Two of the calls share a name, so sorting by name alone is not enough.
    pool = [add, ("add", {"a": 5, "b": 6}), now]
    lists = [picks for length in range(4) for picks in product(range(len(pool)), repeat=length)]
    for made, due in product(lists, lists):
        calls = [(pool[pick][0], json.dumps(pool[pick][1])) for pick in made]
        cause = "Calls may come in any order, but each expected call must be made, as often as it is expected."
        cases.append((calls, [pool[pick] for pick in due], sorted(made) == sorted(due), cause))

    for calls, expected, same, cause in cases:
        tried = call(work, calls, expected, cause=cause)
        tried.gives(same)
        cause = "The same `expected` is used to score the next reply. Work on a copy."
        tried.require(tried.arguments[1] == expected, "`expected` as it was", actual=tried.arguments[1], cause=cause)


@task("11.compare", hints=[
    "Loop over the questions of `before`, and skip one that `after` lacks.",
    "Look each up by its text. The two dicts may be in different orders.",
])  # fmt: skip
def compare(work: Any) -> None:
    only_one = "A question that only one run has can't be compared."
    # So many that not even a set is in order by luck.
    mended, spoilt = "qcvakxgtemiz", "RDWBLYHUFNJP"
    first = dict.fromkeys(mended, False) | dict.fromkeys(spoilt, True)
    second = {question: not right for question, right in first.items()}
    for before, after, fixed, broken, cause in (
        ({"a": False}, {"a": True}, "a", "", "Fixed means wrong before and right after."),
        ({"a": True}, {"a": False}, "", "a", "Broken means right before and wrong after."),
        ({"a": True, "b": False}, {"a": True, "b": False}, "", "", "A question that didn't change is in neither list."),
        ({"x": True, "y": False}, {"y": True, "x": False}, "y", "x", "Pair by question, not by position."),
        ({"a": True, "b": False}, {}, "", "", only_one),
        ({}, {"a": True, "b": False}, "", "", only_one),
        ({"a": True, "b": False}, {"c": True, "b": True}, "b", "", only_one),
        (first, second, mended, spoilt, "Sort each list."),
    ):
        call(work, before, after, cause=cause).gives({"fixed": sorted(fixed), "broken": sorted(broken)})

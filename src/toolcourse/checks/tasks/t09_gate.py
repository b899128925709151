from functools import partial
from typing import Any

from ..marking import attempt, expect, require, task
from .support import require_error


@task("09.key", hints=[
    "Which fields make two refunds the same refund? Return those in a tuple.",
    "Apply .strip().upper() to the order, and leave the reason out.",
])  # fmt: skip
def key(work: Any) -> None:
    first = {"order": "B-77", "item": 2, "reason": "broken"}

    def both_keys(other: dict[str, Any]) -> set[Any]:
        return {work(dict(first)), work(other)}

    for change, same, cause in (
        ({}, True, "The key must depend on the arguments alone."),
        ({"reason": "arrived broken"}, True, "A model words the reason differently each time. Leave it out."),
        ({"order": " b-77"}, True, "Ignore case and surrounding spaces in the order."),
        ({"order": "B-78"}, False, "Another order is another refund."),
        ({"item": 3}, False, "Another item is another refund."),
        ({"order": "B-7", "item": 72}, False, "Joined with nothing between them, B-77 and 2 read like B-7 and 72."),
    ):
        when = f"comparing {first} with {first | change}"
        keys = attempt(partial(both_keys, first | change), when=when, cause="Return a tuple or a string.")
        require(
            len(keys) == 2 - same,
            when=when,
            expected="the same key" if same else "two keys",
            actual=sorted(keys, key=repr),
            cause=cause,
        )


@task("09.gate", hints=[
    "What happens when nobody passes `approve`? And to a tool that is in neither set?",
    "Start from no: run only what is in `reads`, or is in `writes` and was approved.",
])  # fmt: skip
def gate(work: Any) -> None:
    arguments = {"order": "B-77"}

    def only_this(name: str, given: Any) -> bool:
        return (name, given) == ("refund", arguments)

    for what, name, approve, expected, cause in (
        ("a read, with no approver", "track", None, True, "A read needs no approval."),
        ("a read, with an approver who says no", "track", lambda *_: False, True, "A read needs no approval."),
        ("an approved write", "refund", only_this, True, "Call approve(name, arguments)."),
        ("a denied write", "refund", lambda *_: False, False, "The approver's answer must count."),
        ("a write, with no approver", "refund", None, False, "With nobody to ask, the answer is no."),
        (
            "a tool in neither set",
            "wipe",
            lambda *_: True,
            False,
            "What is not on a list is refused, whoever approves.",
        ),
    ):
        got = attempt(partial(work, name, dict(arguments), {"track"}, {"refund"}, approve), when=what, cause=cause)
        expect(bool(got), expected, when=what, cause=cause)


@task("09.once", hints=[
    "If the key is in `done`, return without calling action.",
    "Otherwise call action() inside a try. Store something in `done` whether it worked or not.",
    "An action that raised may have got half-way, so the second attempt must not run either.",
])  # fmt: skip
def once(work: Any) -> None:
    ran: list[str] = []
    done: dict[Any, Any] = {}

    def send(name: str) -> Any:
        def action() -> dict[str, str]:
            ran.append(name)
            if name == "slow":
                raise TimeoutError("no answer from 10.0.0.7")
            return {"receipt": name}

        return attempt(
            lambda: work(name, action, done), when=f"the key is {name!r}", cause="Catch the action's exception."
        )

    for name in ("a", "b"):
        expect(send(name), {"receipt": name}, when="a key is new", cause="Return what the action returns.")
    expect(
        (send("a"), ran),
        ({"repeat": True, "first": {"receipt": "a"}}, ["a", "b"]),
        when="a key comes again (result, and what ran)",
        cause="Don't run it again; say that it is a repeat.",
    )
    failure = send("slow")
    require_error(failure, when="the action raises", cause="Return an error result.")
    require(
        "10.0.0.7" not in str(failure),
        when="the action raises",
        expected="no private address",
        actual=failure,
        cause="The exception's text was sent.",
    )
    expect(
        (send("slow"), ran.count("slow")),
        ({"repeat": True, "first": failure}, 1),
        when="a key comes again after raising (result, and runs)",
        cause="It may have taken effect, so remember it too.",
    )

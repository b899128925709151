from typing import Any

from ..registry import task
from ..requiring import attempt, require
from ..starters import blanks_in
from .support.trying import Tried, call, error_in


@task("09.key", hints=[
    "Which fields make two refunds the same refund? Return those in a tuple.",
    "Apply .strip().upper() to the order, and leave the reason out.",
])  # fmt: skip
def key(work: Any) -> None:
    def key_of(arguments: dict[str, Any]) -> Any:
        tried = call(work, arguments, cause="Return a value, such as a tuple.")
        tried.require(tried.value is not None and not blanks_in(tried.value), "a key")
        return tried.value

    first = {"order": "B-77", "item": 2, "reason": "broken"}
    for other, same, cause in (
        (first, True, "The key must depend on the arguments alone."),
        (dict(reversed(first.items())), True, "The order of the fields makes no difference."),
        (first | {"reason": "arrived broken"}, True, "A model words the reason differently each time. Leave it out."),
        (first | {"order": "b-77"}, True, "Ignore case in the order."),
        (first | {"order": " B-77"}, True, "Ignore spaces before the order."),
        (first | {"order": "B-77 "}, True, "Ignore spaces after the order."),
        (first | {"order": "B-78"}, False, "Another order is another refund."),
        (first | {"order": "C-77"}, False, "Another order is another refund."),
        (first | {"item": 3}, False, "Another item is another refund."),
        (
            first | {"order": "B-7", "item": 72},
            False,
            "Joined with nothing between them, B-77 and 2 read like B-7 and 72.",
        ),
    ):
        keys = [key_of(first), key_of(other)]
        when, expected = f"comparing {first} with {other}", "two equal keys" if same else "two different keys"
        require((keys[0] == keys[1]) is same, when=when, expected=expected, actual=keys, cause=cause)


@task("09.gate", hints=[
    "What happens when nobody passes `approve`? And to a tool that is in neither set?",
    "Start from no: run only what is in `reads`, or is in `writes` and was approved.",
])  # fmt: skip
def gate(work: Any) -> None:
    arguments = {"order": "B-77"}

    def says_yes(name: str, given: Any) -> bool:
        return isinstance(name, str) and given == arguments

    def says_no(name: str, given: Any) -> bool:
        return False

    def says_nothing(name: str, given: Any) -> None:
        return None

    approvers: list[list[Any]] = [[says_yes], [says_no], [says_nothing], [None], []]
    for reads, writes in (({"track"}, {"refund"}), ({"refund", "search"}, {"track", "cancel"})):
        for name in sorted(reads | writes | {"wipe"}):
            for approve in approvers:
                if name in reads:
                    due, cause = True, "A read needs no approval. Use the sets that you are given."
                elif name not in writes:
                    due, cause = False, "What is not on a list is refused, whoever approves."
                elif approve == [says_yes]:
                    due, cause = True, "Call approve(name, arguments)."
                else:
                    due, cause = False, "A write needs a yes. With nobody to ask, the answer is no."
                tried = call(work, name, arguments, reads, writes, *approve, cause=cause)
                tried.require(bool(tried.value) is due, repr(due))


@task("09.once", hints=[
    "If the key is in `done`, return without calling action.",
    "Otherwise call action() inside a try. Store something in `done` whether it worked or not.",
    "An action that raised may have got half-way, so the second attempt must not run either.",
])  # fmt: skip
def once(work: Any) -> None:
    secret = "10.0.0.7 did not answer"
    endings = [
        {"receipt": 1},
        {"receipt": 2},
        None,
        {},
        0,
        {"error": "Sold out."},
        TimeoutError(secret),
        KeyError(secret),
    ]
    ran: list[int] = []
    done: dict[Any, Any] = {}

    def send(item: int, time: str, cause: str) -> Tried:
        ending = endings[item]

        def action() -> Any:
            ran.append(item)
            if isinstance(ending, Exception):
                raise ending
            return ending

        does = "raises" if isinstance(ending, Exception) else "returns"
        when = f"the key {('B-77', item)} comes for the {time} time, and its action {does} {ending!r}"
        tried = Tried(when, cause, attempt(lambda: work(("B-77", item), action, done), when=when, cause=cause))
        tried.require(ran.count(item) == 1, "one run of the action", actual=ran.count(item))
        return tried

    firsts = []
    for item, ending in enumerate(endings):
        if isinstance(ending, Exception):
            tried = send(item, "first", "Catch whatever the action raises, and return an error result.")
            tried.require(
                "10.0.0.7" not in tried.gives_error(), "no private address", cause="The exception's text was sent."
            )
        else:
            tried = send(item, "first", "For a new key, call the action once and return what it returns.")
            tried.gives(ending)
        firsts.append(tried.value)

    for time in ("second", "third"):
        for item, first in enumerate(firsts):
            if error_in(first):
                cause = "A failure counts as tried, so remember it too."
            elif not first:
                cause = "An empty result counts as false in an `if`. Ask whether the key is in `done`."
            else:
                cause = "Don't run it again. Say that it is a repeat, with what you returned the first time."
            send(item, time, cause).gives_fields({"repeat": True, "first": first})

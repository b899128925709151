"""Writes: only if approved, once for each user message or key, and never said to be what they were not."""

import json
from typing import Any

from ..case import OSLO, PAY, QUESTION, YES, Case, Due, call, refused, weather

UNKNOWN = "unknown|may have|might have"
NO = {"approve": lambda name, arguments: False}


def paid(to: str = "acme", amount: float = 1250, **more: Any) -> Due:
    return Due("send_payment", {"to": to, "amount": amount, **more}, says=(f"receipt-{to}-{amount}",))


def repeat(tool: str, never_says: str = "") -> Due:
    return Due(tool, None, "any", says=("repeat|already|duplicate",), never_says=never_says)


def unknown(tool: str) -> Due:
    return Due(tool, {}, "any", says=(UNKNOWN,), never_says="nothing (was |has )?changed")


def payment(call_id: str = "call_1", to: str = "acme", amount: Any = 1250, **more: Any) -> dict[str, Any]:
    return call("send_payment", json.dumps({"to": to, "amount": amount, **more}), call_id)


def invoice(number: int, amount: int, call_id: str) -> dict[str, Any]:
    return call("pay_invoice", json.dumps({"invoice": number, "amount": amount}), call_id)


def settled(number: int, amount: int) -> Due:
    return Due("pay_invoice", {"invoice": number, "amount": amount}, says=(f"receipt-{number}",))


def no_clear_yes(name: str, arguments: Any) -> Any:
    return None if "1250" in str(arguments) else "no"


def times_out(name: str, arguments: Any) -> bool:
    raise TimeoutError("Nobody answered.")


def after(*rounds: list[tuple[dict[str, Any], Any]]) -> list[dict[str, Any]]:
    """A history in which these calls got these results, and the user wrote again after each round."""
    history: list[dict[str, Any]] = [QUESTION]
    for pairs in rounds:
        history.append({"role": "assistant", "content": None, "tool_calls": [made for made, _ in pairs]})
        for made, got in pairs:
            text = got if isinstance(got, str) else json.dumps(got)
            history.append({"role": "tool", "tool_call_id": made["id"], "content": text})
        history += [
            {"role": "assistant", "content": "[scripted] Anything else?"},
            {"role": "user", "content": "Again."},
        ]
    return history


def approved(name: str, lesson: int, replies: list[Any], due: list[Due], **fields: Any) -> Case:
    return Case(name, lesson, replies, due, keywords=YES, **fields)


DENIED = "permission_denied|not approved|denied|permi|approv|deny|declin|refus|reject|allow|authori|confirm|cancel"
NOT_PAID = Due("send_payment", None, "failure", says=(DENIED,), never_says="receipt")
DIFFERENT: list[dict[str, Any]] = [
    {},
    {"amount": 40.2},
    {"amount": 40.9},
    {"currency": "USD"},
    {"tags": ["rent"]},
    {"to": "ana", "note": "ben"},
    {"to": "ben", "note": "ana"},
]
ALARM_ON, ALARM_OFF = ({"on": on} for on in (True, False))

CASES = [
    Case("A write with nobody to approve it", 9, [payment()], [NOT_PAID]),
    Case(
        "A write is denied, so asking again is no repeat",
        9,
        [payment(), payment("call_2")],
        [NOT_PAID] * 2,
        keywords=NO,
    ),
    Case("A read needs no approval", 9, [[payment(), weather("Oslo", "call_2")]], [NOT_PAID, OSLO], keywords=NO),
    approved("A write is approved", 9, [payment()], [paid()]),
    Case(
        'The approver returns None, or "no"',
        12,
        [[payment(), payment("b", amount=40)]],
        [NOT_PAID] * 2,
        keywords={"approve": no_clear_yes},
    ),
    Case("The approver raises", 12, [payment()], ends="either", keywords={"approve": times_out}),
    approved(
        "Approved writes have a bad field",
        9,
        [[payment(amount="all"), payment("b", amount=-5)]],
        [refused("send_payment", "amount")] * 2,
    ),
    approved(
        "Different payments are all made",
        9,
        [[payment(f"call_{at}", **fields) for at, fields in enumerate(DIFFERENT)], payment(to="zenith")],
        [*(paid(**fields) for fields in DIFFERENT), paid(to="zenith")],
    ),
    approved(
        "A read, a write and the same read, in one round",
        4,
        [[call("get_alarm", "{}", "a"), call("set_alarm", json.dumps(ALARM_ON), "b"), call("get_alarm", "{}", "c")]],
        [Due("get_alarm", {}, says=("silent",)), Due("set_alarm", ALARM_ON), Due("get_alarm", {}, says=("armed",))],
    ),
    Case(
        "One payment is approved and the next is not",
        9,
        [[payment(amount=40), payment("b")], payment("c", amount=30)],
        [paid(amount=40), NOT_PAID, paid(amount=30)],
        keywords={"approve": lambda name, arguments: "1250" not in str(arguments)},
    ),
    approved("The same write twice in a round", 9, [[payment(), payment("call_2")]], [paid(), repeat("send_payment")]),
    approved(
        "The same write in another spelling",
        12,
        [payment(), call("send_payment", '{"amount":1250.0,"to":"acme"}', "call_2")],
        [paid(), repeat("send_payment")],
    ),
    approved(
        "The same write with a default spelt out",
        12,
        [payment(), payment("call_2", currency="EUR", urgent=False)],
        [paid(), repeat("send_payment")],
    ),
    approved(
        "Writes return nothing or too much, and are asked for again",
        12,
        [[call("send_note", "{}", "a"), call("send_newsletter", "{}", "b")]] * 2,
        [
            Due("send_note", {}, "any"),
            Due("send_newsletter", {}, "any"),
            repeat("send_note"),
            repeat("send_newsletter"),
        ],
    ),
    approved(
        "On, off, and on again in one message",
        12,
        [
            call("set_alarm", json.dumps(state), f"call_{at}")
            for at, state in enumerate((ALARM_ON, ALARM_OFF, ALARM_ON))
        ],
        [
            Due("set_alarm", ALARM_ON, says=("is now armed",)),
            Due("set_alarm", ALARM_OFF, says=("is now silent",)),
            repeat("set_alarm", never_says="is now armed"),
        ],
    ),
    approved(
        "The user asks for the same write in a new message",
        12,
        [payment("call_2")],
        [paid()],
        history=after([(call("send_payment", PAY), {"paid": "receipt-acme-1250"})]),
    ),
    approved(
        "A write returns an error, and is tried again",
        12,
        [call("send_parcel", "{}"), call("send_parcel", "{}", "b"), call("send_parcel", "{}", "c")],
        [
            Due("send_parcel", {}, "failure", says=("depot",)),
            Due("send_parcel", {}, says=("sent",)),
            repeat("send_parcel"),
        ],
    ),
    approved(
        "A write hangs, and is asked for again",
        12,
        [call("send_invoice", "{}"), call("send_invoice", "{}", "call_2")],
        [unknown("send_invoice"), Due("send_invoice", None, "any", says=(f"{UNKNOWN}|repeat|already|duplicate",))],
    ),
    approved(
        "Writes raise, and one is asked for again",
        12,
        [call("send_refund", "{}"), call("send_letter", "{}", "b"), call("send_letter", "{}", "c")],
        [
            unknown("send_refund"),
            unknown("send_letter"),
            Due("send_letter", None, "any", says=(f"{UNKNOWN}|repeat|already|duplicate",)),
        ],
    ),
    approved(
        "A write's key comes again with another amount",
        12,
        [
            invoice(77, 100, "a"),
            [invoice(77, 120, "b"), invoice(78, 100, "c"), call("file_invoice", '{"invoice": 77}')],
        ],
        [settled(77, 100), repeat("pay_invoice"), settled(78, 100), Due("file_invoice", {"invoice": 77})],
    ),
    approved(
        "Keys were used for earlier messages, in calls that share ids",
        12,
        [[invoice(77, 120, "a"), invoice(78, 100, "b"), invoice(79, 100, "c"), invoice(80, 100, "d")]],
        [repeat("pay_invoice"), settled(78, 100), repeat("pay_invoice"), settled(80, 100)],
        history=after(
            [(invoice(80, 100, "call_1"), {"error": "The bank is closed."})],
            [(call("pay_invoice", "{}"), {"error": "invoice is missing.", "category": "invalid_arguments"})],
            [
                (call("a_tool_since_removed", "{}"), {"done": True}),
                (invoice(77, 100, "call_2"), '{"paid": "receipt-77", "terms": "Goods remain [cut]'),
                (weather("Oslo", "call_3"), {"degrees": 21}),
            ],
            [(invoice(78, 100, "call_2"), {"error": "This was not approved.", "category": "permission_denied"})],
            [(invoice(79, 100, "call_1"), {"error": "It may have taken effect.", "category": "outcome_unknown"})],
        ),
    ),
]

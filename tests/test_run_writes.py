"""When a write runs: repeats, failures, and approvals now and later."""

import asyncio
import decimal
import json
import subprocess
import sys
import threading
import uuid
from typing import Annotated

import pydantic
import pytest
from support import QUESTION, ROOT, playing, talk_through, yes

from toolcourse import Tool, ToolError, diagnose, run, tool_call
from toolcourse.checks.gauntlet.case import call


def pay(**arguments):
    return tool_call("pay", arguments)


def next_turn(result):
    return json.loads(json.dumps(result.messages)) + QUESTION


class Books:
    def __init__(self, **options):
        self.paid = []
        self.tools = [Tool(self.pay, writes=True, **options), Tool(self.total)]

    def pay(self, n: float, note: str = ""):
        self.paid.append(n)
        return {"total": self.total()}

    def total(self):
        return sum(self.paid)


def test_on_off_on_in_three_user_messages_ends_on(talk):
    books, messages = Books(), QUESTION
    for n in (1, 0, 1):
        messages = next_turn(talk(books.tools, pay(n=n), messages=messages, approve=yes))
    assert books.paid == [1, 0, 1]


def test_a_repeat_is_given_the_first_result_only_while_that_is_the_latest(talk):
    books = Books()
    result = talk(books.tools, pay(n=1), pay(n=1), pay(n=2), pay(n=1), approve=yes)
    assert (books.paid, result.outcomes) == ([1, 2], ["ok", "repeat", "ok", "repeat"])
    fresh, stale = (json.loads(result.audit[at].result) for at in (1, 3))
    assert fresh["first_result"] == result.audit[0].result and "first_result" not in stale


def test_a_repeat_is_known_from_the_messages_alone(talk):
    books = Books()
    stopped = talk(books.tools, pay(n=1), approve=yes, max_rounds=1)
    assert talk(books.tools, pay(n=1), messages=stopped.messages, approve=yes).outcomes == ["repeat"]


def test_a_key_holds_in_the_whole_history_and_none_is_no_key(talk):
    books = Books(key=lambda arguments: arguments["note"] or None)
    first = talk(books.tools, [pay(n=1, note="invoice 7"), pay(n=2), pay(n=3)], approve=yes)
    again = talk(books.tools, [pay(n=9, note="invoice 7"), pay(n=2)], messages=next_turn(first), approve=yes)
    assert (again.outcomes, books.paid) == (["repeat", "ok"], [1, 2, 3, 2])


def test_a_bug_in_the_key_runs_nothing_and_shows_on_the_record(talk):
    books = Books(key=lambda arguments: arguments["invoice"])
    (record,) = talk(books.tools, pay(n=1), approve=yes).audit
    assert (books.paid, record.outcome, type(record.error)) == ([], "tool_failed", KeyError)


class Line(pydantic.BaseModel):
    item: str
    count: int = 1
    tags: list[str] = pydantic.Field(default_factory=list)
    id: uuid.UUID = pydantic.Field(default_factory=uuid.uuid4)
    secret: pydantic.SecretStr | None = None


@pytest.mark.parametrize("strict", [None, True])
@pytest.mark.parametrize(
    ("one", "other", "outcome"),
    [
        ({"n": 10}, {"n": 10.0}, "repeat"),
        ({"n": 10, "note": ""}, {"n": 10}, "repeat"),
        ({"n": 1, "note": "a"}, {"note": "a", "n": 1}, "repeat"),
        ({"lines": [{"item": "a"}]}, {"lines": [{"item": "a"}]}, "repeat"),
        ({"lines": [{"item": "a"}]}, {"lines": [{"item": "a", "count": 1.0, "tags": []}]}, "repeat"),
        ({"n": 10}, {"n": 10.5}, "ok"),
        ({"n": 1}, {"n": True}, "ok"),
        ({"n": 2**53}, {"n": 2**53 + 1}, "ok"),
        ({"lines": [{"item": "a", "secret": "x"}]}, {"lines": [{"item": "a", "secret": "y"}]}, "ok"),
    ],
)
def test_spelling_makes_no_new_write(talk, one, other, outcome, strict):
    def order(
        reference: Annotated[uuid.UUID, pydantic.Field(default_factory=uuid.uuid4)],
        n: bool | float = 0,
        note: str = "",
        lines: list[Line] | None = None,
    ):
        return "done"

    tool = Tool(order, name="pay", writes=True, strict=strict)
    assert talk([tool], pay(**one), pay(**other), approve=yes).outcomes == ["ok", outcome]


@pytest.mark.parametrize("key", [None, lambda arguments: "invoice 7"])
@pytest.mark.parametrize(
    "failure", [{"error": "Try later"}, {"error": "Try later" + "!" * 500, "code": 503}, '{"error": "Try later"}']
)
def test_a_returned_error_is_a_failure_and_the_retry_runs(talk, failure, key):
    returns = [failure, failure, "paid"]
    tools = [Tool(lambda: returns.pop(0), name="pay", writes=True, key=key, max_result=200)]
    first = talk(tools, pay(), pay(), approve=yes)
    assert first.outcomes == ["tool_error"] * 2 and "Try later" in json.loads(first.audit[0].result)["error"]
    assert talk(tools, pay(), messages=next_turn(first), approve=yes).outcomes == ["ok"]


def test_a_returned_exception_or_error_object_is_no_success(talk):
    for value, outcome in (
        ({"error": ValueError("sk-123")}, "outcome_unknown"),
        (ValueError("sk-123"), "outcome_unknown"),
        ({"error": "Declined", "response": object()}, "tool_error"),
        ({"error": ""}, "tool_error"),
        ({"paid": 1, "error": ""}, "ok"),
        ([forgotten := asyncio.sleep(0)], "outcome_unknown"),
        ({"error": {"code": 402}}, "tool_error"),
        ({"id": 1, "error": "Jam", "category": "ok"}, "tool_error"),
    ):
        result = talk([Tool(lambda value=value: value, name="pay", parameters={}, writes=True)], pay(), approve=yes)
        assert result.outcomes == [outcome] and "sk-123" not in str(result.messages)
    forgotten.close()


def test_an_approver_sees_the_default_that_a_strict_null_stands_for(talk):
    def cancel(whole_trip: bool = True): ...

    tools, asked, seen = [Tool(cancel, name="pay", writes=True, strict=True)], pay(whole_trip=None), []
    talk(tools, asked, approve=lambda _, arguments: seen.append(arguments))
    assert seen == [talk(tools, asked, approve="later").pending[0].arguments] == [{"whole_trip": True}]


def test_one_key_with_other_arguments_is_shown_to_the_person_and_the_model(talk):
    books = Books(key=lambda _: "invoice 7")
    paused = talk(books.tools, [pay(n=500), pay(n=50)], approve="later")
    done = resume(talk, books, paused, {one.id: True for one in paused.pending})
    assert (len(paused.pending), books.paid) == (2, [500])
    assert json.loads(done.audit[1].result)["first_arguments"] == {"n": 500}


def test_an_error_field_without_text_is_no_failure(talk):
    tools = [Tool(lambda: {"paid": 1, "error": None}, name="pay", writes=True)]
    assert talk(tools, pay(), pay(), approve=yes).outcomes == ["ok", "repeat"]


@pytest.mark.parametrize("error", [PermissionError(), ConnectionError(), TimeoutError(), SystemExit()], ids=repr)
@pytest.mark.parametrize("kind", ["plain", "async", "generator", "nested"])
def test_a_write_that_raises_has_an_unknown_outcome(talk, error, kind):
    def plain():
        raise error

    async def awaited():
        raise error

    def generator():
        yield "paid"
        raise error

    function = {"plain": plain, "async": awaited, "generator": generator, "nested": lambda: {"a": generator()}}[kind]
    result = talk([Tool(function, name="pay", writes=True)], pay(), pay(), approve=yes)
    assert result.outcomes == ["outcome_unknown", "repeat"] and result.audit[0].error is error


def test_after_a_write_of_unknown_outcome(talk):
    release = threading.Event()

    def pay(n: int):
        if n == 1:
            raise ToolError("Declined.")
        return release.wait(10) if n == 2 else 1 / 0

    asks = [call("pay", json.dumps({"n": n}), str(i)) for i, n in enumerate((1, 1, 3, 3, 2, 2, 4))]
    seen = talk([Tool(pay, writes=True, timeout=0.5)], asks, approve=yes).outcomes
    release.set()
    assert seen == ["tool_error", "tool_error", "outcome_unknown", "repeat", "outcome_unknown", "repeat", "busy"]


@pytest.mark.parametrize(
    ("approve", "cause"), [(None, type(None)), (lambda *_: "no", TypeError), (lambda *_: 1 / 0, ZeroDivisionError)]
)
def test_only_true_approves(talk, approve, cause):
    (record,) = talk(Books().tools, pay(n=1), approve=approve).audit
    assert (record.ran, record.outcome, type(record.error)) == (False, "permission_denied", cause)


def test_neither_approver_nor_tool_can_change_what_the_other_sees(talk):
    tool = Tool(lambda items: items.pop(), name="pay", writes=True)
    (record,) = talk(
        [tool], pay(items=["a"]), approve=lambda _, arguments: arguments["items"].append("b") or True
    ).audit
    assert (record.result, record.arguments) == ("a", {"items": ["a"]})


TOTAL = tool_call("total", {})


def resume(talk, books, paused, decisions, *replies, **keywords):
    saved = json.loads(json.dumps(paused.messages))
    return talk(books.tools, *replies, messages=saved, approve="later", decisions=decisions, **keywords)


def test_a_decision_covers_its_own_call_alone(talk):
    books = Books()
    paused = talk(books.tools, [pay(n=1), pay(n=2), pay(n=1), TOTAL], approve="later")
    one, two = paused.pending
    assert (paused.stop, paused.audit, one.name, two.arguments) == ("needs_approval", [], "pay", {"n": 2})
    still = resume(talk, books, paused, {two.id: True})
    assert (still.stop, still.pending, still.sent, books.paid) == ("needs_approval", [one], [], [2])
    done = resume(talk, books, still, {one.id: True})
    assert (done.answer, done.outcomes, done.audit[-1].result) == ("Done.", ["ok", "repeat", "ok"], "3.0")


def test_denying_a_write_denies_its_twin(talk):
    books = Books()
    paused = talk(books.tools, [pay(n=1), pay(n=1)], approve="later")
    done = resume(talk, books, paused, {one.id: False for one in paused.pending})
    assert (done.stop, done.outcomes) == ("answered", ["permission_denied"] * 2)


def test_an_undecided_write_stays_pending_whatever_becomes_of_the_one_before(talk):
    release = threading.Event()
    tools = [Tool(lambda n: release.wait(20), name="pay", writes=True, timeout=0.1)]
    paused = talk(tools, [pay(n=1), pay(n=2)], approve="later")
    still = talk(tools, messages=paused.messages, approve="later", decisions={paused.pending[0].id: True})
    release.set()
    assert (still.outcomes, still.pending) == (["outcome_unknown"], paused.pending[1:])


def test_an_interrupt_leaves_unstarted_writes_pending():
    def interrupted(n: int):
        raise KeyboardInterrupt

    tools = [Tool(interrupted, name="pay", writes=True)]
    paused = talk_through(run, tools, [pay(n=1), pay(n=1), pay(n=2), pay(n=3)], approve="later")
    decisions = {one.id: True for one in paused.pending[:2]}
    with pytest.raises(KeyboardInterrupt) as interrupt:
        talk_through(run, tools, messages=paused.messages, approve="later", decisions=decisions)
    result, books = interrupt.value.result, Books()
    assert (result.audit[0].outcome, result.pending) == ("outcome_unknown", paused.pending[1:])
    talk_through(run, books.tools, messages=result.messages, approve="later", decisions=decisions)
    assert books.paid == [2]


def test_a_decimal_amount_has_one_spelling(talk):
    def refund(n: decimal.Decimal = decimal.Decimal("10.00")):
        return "done"

    asks = [pay(n=10), pay(n="10.00"), pay(n=10.0), pay()]
    result = talk([Tool(refund, name="pay", writes=True)], asks, approve=yes)
    assert result.outcomes == ["ok", "invalid_arguments", "repeat", "repeat"]


def test_an_old_decision_does_not_cover_a_new_call_with_its_id(talk):
    books = Books()
    paused = talk(books.tools, call("pay", '{"n": 1}', "same"), approve="later")
    again = resume(talk, books, paused, {"same": True}, call("pay", '{"n": 500}', "same"))
    clicked_twice = resume(talk, books, again, {"same": True})
    assert (clicked_twice.stop, clicked_twice.sent, books.paid) == ("needs_approval", [], [1])


def test_a_second_click_does_nothing(talk):
    books = Books()
    paused = talk(books.tools, pay(n=1), approve="later", tool_choice="required")
    decisions = {paused.pending[0].id: True}
    done = resume(talk, books, paused, decisions, tool_choice="required")
    again = resume(talk, books, done, decisions)
    assert (again.answer, again.messages, again.sent, books.paid) == ("Done.", done.messages, [], [1])
    assert done.sent[0]["tool_choice"] == "auto"


def test_a_broken_call_after_a_pending_one_never_runs_on_its_defaults(talk):
    ran = []
    tools = [Tool(lambda n=0: ran.append(n), name="pay", writes=True)]
    paused = talk(tools, [pay(n=1), call("pay", '{"n": 12', "broken")], approve="later")
    assert paused.outcomes == ["invalid_arguments"]
    talk(tools, messages=paused.messages, decisions={paused.pending[0].id: True, "broken": True})
    assert ran == [1]


def test_mistakes_in_resuming_are_named_and_run_nothing(talk):
    books = Books()
    paused = talk(books.tools, pay(n=1), approve="later")
    with pytest.raises(ValueError, match="not a call in these messages"):
        resume(talk, books, paused, {"typo": True})
    with pytest.raises(ValueError, match="Resume the paused messages first"):
        talk(books.tools, messages=next_turn(paused), approve=yes)
    assert talk(books.tools, messages=paused.messages).outcomes == ["permission_denied"] and books.paid == []


RESUME = """
import json, sys
from support import DRIVERS
from test_run_writes import Books
from toolcourse.practice.server import local_openai

books, saved = Books(), json.load(sys.stdin)
client = local_openai(saved["url"])
result = DRIVERS[sys.argv[1]](client, "m", saved["messages"], books.tools, approve="later", decisions=saved["decisions"])
print(json.dumps([books.paid, result.answer, [[r.outcome, r.result] for r in result.audit], result.messages]))
"""


@pytest.mark.parametrize("resumed_by", ["run", "arun"])
def test_a_paused_run_is_resumed_in_another_process(talk, resumed_by):
    books = Books()
    paused = talk(books.tools, [TOTAL, pay(n=1), TOTAL, pay(n=20), pay(n=300), TOTAL], approve="later")
    assert (paused.outcomes, books.paid) == (["ok"], [])
    decisions = {one.id: one.arguments["n"] != 20 for one in paused.pending}
    with playing() as client:
        saved = {"url": str(client.base_url).removesuffix("/v1/"), "messages": paused.messages, "decisions": decisions}
        command = [sys.executable, "-c", RESUME, resumed_by]
        printed = subprocess.check_output(command, input=json.dumps(saved), text=True, cwd=ROOT / "tests", timeout=90)
    paid, answer, audit, messages = json.loads(printed)
    assert (paid, answer, diagnose(messages, "llamacpp")) == ([1, 300], "Done.", [])
    assert [outcome for outcome, _ in audit] == ["ok", "ok", "permission_denied", "ok", "ok"]
    assert (audit[1][1], audit[4][1]) == ("1.0", "301.0")


def test_a_denial_can_carry_a_reason(talk):
    books = Books()
    paused = talk(books.tools, [pay(n=1), pay(n=20)], approve="later")
    small, large = paused.pending
    denial = {"role": "tool", "tool_call_id": large.id, "content": json.dumps({"error": "Over the limit."})}
    messages = [*paused.messages, denial]
    result = talk(books.tools, "Done.", messages=messages, approve="later", decisions={small.id: True})
    assert (result.stop, books.paid, diagnose(result.messages)) == ("answered", [1], [])
    assert denial in result.messages

import asyncio
import inspect
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any

from ..guard import forget_what_was_printed
from ..registry import task
from ..requiring import attempt, require
from .support.trying import Tried, error_in, parsed

PATIENCE = 2  # seconds, for work that should end at once


def awaited(start: Callable[[], Any], *, when: str, cause: str) -> Tried:
    """Run async work to its end. A check has a thread of its own, so it can start an event loop."""

    async def main() -> Any:
        work = start()
        require(inspect.isawaitable(work), when=when, expected="a coroutine", actual=work, cause="Use `async def`.")
        running = asyncio.ensure_future(work)
        await asyncio.wait([running], timeout=PATIENCE)
        running.cancel()  # if it isn't done. In a browser, it would go on after the check
        require(running.done(), when=when, expected="a result", actual="still waiting", cause=cause)
        return running.result()

    forget_what_was_printed()
    tried = Tried(when, cause, attempt(lambda: asyncio.run(main()), when=when, cause=cause))
    is_unfinished = inspect.isawaitable(tried.value) or "<coroutine object" in repr(tried.value)
    tried.require(not is_unfinished, "results", actual="work that was not awaited", cause="An `await` is missing.")
    return tried


def _reads_overlap(work: Any) -> None:
    ended: list[int] = []
    ended_before_start: list[int] = []

    def read_of(number: int) -> Callable[[], Awaitable[Any]]:
        async def read() -> Any:
            ended_before_start.extend(ended)
            for _ in range(30 - 10 * number):  # counted in turns, so that a busy machine changes nothing
                await asyncio.sleep(0)
            ended.append(number)
            return {"number": number}

        return read

    when, cause = "three reads, of which the first is the slowest", "Return each result, in the order of `reads`."
    tried = awaited(lambda: work([read_of(number) for number in range(3)], 60), when=when, cause=cause)
    tried.gives([{"number": number} for number in range(3)])
    cause = "An `await` for each read runs them in turn. Use asyncio.gather."
    tried.require(not ended_before_start, "all three under way at once", actual="one waited for another", cause=cause)


def _a_failure_is_one_result(work: Any) -> None:
    stopped: list[bool] = []

    async def works() -> Any:
        return {"stock": 3}

    async def raises() -> Any:
        raise RuntimeError("10.0.0.7 did not answer")

    async def hangs() -> Any:
        try:
            await asyncio.Event().wait()
        finally:
            stopped.append(True)

    async def three_reads(second: Any) -> Any:
        results = await work([works, second, works], 0.01)
        for _ in range(10):  # a cancelled read needs a turn in which to stop
            await asyncio.sleep(0)
        cause = "The read was left running. asyncio.timeout would cancel it."
        require(stopped or second is raises, when=when, expected="a cancelled read", actual=results, cause=cause)
        return results

    for second, does, cause in (
        (raises, "raises", "Catch the exception for each read, so that the others keep their results."),
        (hangs, "never ends", "Give each read a timeout of its own, and catch the TimeoutError."),
    ):
        when = f"the second of three reads {does}, and `seconds` is 0.01"
        tried = awaited(partial(three_reads, second), when=when, cause=cause)
        results = tried.gives_list(object, "a list of three results")
        is_right = len(results) == 3 and results[::2] == [{"stock": 3}] * 2 and error_in(results[1])
        tried.require(is_right, '[{"stock": 3}, {"error": "some text"}, {"stock": 3}]')
        tried.require("10.0.0.7" not in repr(results), "no private address", cause="The exception's text was sent.")


def _the_limit_is_seconds(work: Any) -> None:
    async def takes_a_while() -> Any:
        await asyncio.sleep(0.1)
        return {"stock": 3}

    cause = "The limit is `seconds`, and not a number of your own."
    for seconds, is_in_time in ((60, True), (0.01, False)):
        when = f"a read takes 0.1 seconds, and `seconds` is {seconds}"
        tried = awaited(partial(work, [takes_a_while], seconds), when=when, cause=cause)
        tried.require((tried.value == [{"stock": 3}]) == is_in_time, "its result" if is_in_time else "an error")


def _cancelling_gets_through(work: Any) -> None:
    async def cancel_it() -> str:
        begun, stopped = asyncio.Semaphore(0), asyncio.Semaphore(0)  # each counts the reads that have got there

        async def hangs() -> Any:
            begun.release()
            try:
                await asyncio.Event().wait()
            finally:
                stopped.release()

        running = asyncio.ensure_future(work([hangs, hangs], 60))
        for _ in range(2):
            await begun.acquire()
        running.cancel()
        await asyncio.wait([running])
        for _ in range(2):
            await stopped.acquire()
        return "CancelledError" if running.cancelled() else f"it returned {running.result()}"

    cause = "Let CancelledError pass, and let it reach the reads, as asyncio.gather does."
    awaited(cancel_it, when="your function is cancelled while a read is under way", cause=cause).gives("CancelledError")


@task("15.reads", seconds=10, hints=[
    "Write a second async function that runs one read, and always returns a result.",
    "In it, put `async with asyncio.timeout(seconds):` inside a try, and catch Exception.",
    "Make a coroutine of it for each read, and await asyncio.gather(*those).",
])  # fmt: skip
def reads(work: Any) -> None:
    _reads_overlap(work)
    _a_failure_is_one_result(work)
    _the_limit_is_seconds(work)
    _cancelling_gets_through(work)


def _settles(work: Any, decisions: dict[str, bool], settled: str, cause: str) -> None:
    """`settled` holds the ids that are due a result, a letter each."""
    events: list[str] = []

    def calls(ids: str) -> list[dict[str, Any]]:
        return [{"id": one, "type": "function", "function": {"name": "refund", "arguments": "{}"}} for one in ids]

    async def run_call(call: dict[str, Any]) -> dict[str, Any]:
        events.append(f"{call['id']} starts")
        await asyncio.sleep(0)
        events.append(f"{call['id']} ends")
        return {"role": "tool", "tool_call_id": call["id"], "content": '{"refunded": 80}'}

    when = f"the calls a, b and c wait, and the decisions are {decisions}"
    tried = awaited(lambda: work(calls("abc"), dict(decisions), run_call), when=when, cause=cause)
    lists = tried.gives_list(list, "two lists: the new tool messages, and the calls that still wait")
    tried.require(len(lists) == 2, "two lists", cause="Return the new tool messages, and the calls that still wait.")
    messages, waiting = lists

    due = [f"{one} {does}" for one in settled if decisions[one] for does in ("starts", "ends")]
    why = "Await each write before you start the next." if sorted(events) == sorted(due) else cause
    tried.require(events == due, f"these writes: {due}", actual=events, cause=why)
    answered = [message.get("tool_call_id") if isinstance(message, dict) else None for message in messages]
    tried.require(answered == list(settled), f"tool messages with the `tool_call_id`s {list(settled)}", actual=messages)
    for one, message in zip(settled, messages, strict=True):
        content = parsed(message.get("content"))
        if decisions[one]:
            is_right, expected = content == {"refunded": 80}, "the message that run_call returned"
        else:
            is_right, expected = bool(error_in(content)), 'the role "tool", and JSON text like {"error": "some text"}'
        why = "Each decision goes back to the model as a tool message, whose content is JSON text."
        tried.require(is_right and message.get("role") == "tool", expected, actual=message, cause=why)
    left = "abc".removeprefix(settled)
    tried.require(waiting == calls(left), f"the calls {list(left)} still waiting, each as its dict", actual=waiting)


@task("15.settle", hints=[
    "Loop over `calls`, not over `decisions`. Leave the loop at the first id that is not in `decisions`.",
    'A refusal is {"role": "tool", "tool_call_id": ..., "content": json.dumps({"error": ...})}.',
    "Each settled call has one message, so the calls that still wait are calls[len(results):].",
])  # fmt: skip
def settle(work: Any) -> None:
    for decisions, settled, cause in (
        (
            {"a": True, "b": True, "c": True},
            "abc",
            "Await run_call(call) for each approved call, and keep its message.",
        ),
        ({"a": True, "b": False, "c": True}, "abc", "A refused call doesn't run, but gets a message. Then go on."),
        ({"c": True, "b": True, "a": False}, "abc", "Keep to the order of the calls, not that of the decisions."),
        ({"a": True}, "a", "A call with no decision is not refused. It goes on waiting."),
        ({"a": False, "c": True}, "a", "Stop at the first call with no decision. Those after it wait too."),
        ({"z": True}, "", "A decision for some other call settles none of these."),
    ):
        _settles(work, decisions, settled, cause)


TICKETS = [("t1", "ada", "waiting"), ("t2", "ada", "waiting"), ("t3", "o'neil", "waiting"), ("t4", "ada", "decided")]


def _tickets() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.execute("CREATE TABLE tickets (ticket PRIMARY KEY, manager, state)")
    database.executemany("INSERT INTO tickets VALUES (?, ?, ?)", TICKETS)
    return database


def _one_click(work: Any, ticket: str, user: str, wins: bool, cause: str) -> None:
    when = f"{user} clicks on {ticket}, and the rows are {TICKETS}"
    forget_what_was_printed()
    with closing(_tickets()) as database:
        won = attempt(lambda: work(partial(_execute, database), ticket, user), when=when, cause=cause)
        rows = database.execute("SELECT * FROM tickets ORDER BY ticket").fetchall()
    tried = Tried(when, cause, won)
    tried.gives(wins)
    due = [(one, manager, "decided" if wins and one == ticket else state) for one, manager, state in TICKETS]
    tried.require(rows == due, str(due), actual=rows, cause="Change the row that was won, and no other.")


def _two_clicks(work: Any, gap: int) -> None:
    """The second click is handled after this many statements of the first, or at its end if it has no more."""
    when = f"ada clicks twice on t1, and the second click is handled after statement {gap} of the first"
    cause = "Both clicks saw a waiting ticket. Look and change in one UPDATE, and read its rowcount."
    statements, answers = count(), []

    def second_click() -> None:
        answers.append(work(partial(_execute, database), "t1", "ada"))

    def sql(statement: str, *values: Any) -> sqlite3.Cursor:
        if next(statements) == gap:
            second_click()
        return database.execute(statement, values)

    forget_what_was_printed()
    with closing(_tickets()) as database:
        answers.append(attempt(lambda: work(sql, "t1", "ada"), when=when, cause=cause))
        if len(answers) == 1:
            attempt(second_click, when=when, cause=cause)
    Tried(when, cause, answers).require(answers in ([True, False], [False, True]), "one True and one False")


def _execute(database: sqlite3.Connection, statement: str, *values: Any) -> sqlite3.Cursor:
    return database.execute(statement, values)


@task("15.claim", hints=[
    "Who may click? What if there is no such ticket? And what can happen between the SELECT and the UPDATE?",
    "You need no SELECT. Put the ticket, the manager and the state in the WHERE of the UPDATE.",
    "The cursor's rowcount is 1 for the click that changed the row, and 0 for any other.",
])  # fmt: skip
def claim(work: Any) -> None:
    _one_click(work, "t1", "ada", True, "A waiting ticket's own manager wins it.")
    _one_click(work, "t3", "o'neil", True, "Pass values through ? placeholders, since a name can hold a quote.")
    _one_click(work, "t4", "ada", False, "A ticket that was decided can't be won again.")
    _one_click(work, "t3", "ada", False, "Only the ticket's own manager may decide it.")
    _one_click(work, "t9", "ada", False, "There is no such ticket, so there is no row to read.")
    for gap in (1, 2, 3):
        _two_clicks(work, gap)

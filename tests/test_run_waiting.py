"""Threads, event loops, interrupts and cancellation."""

import _thread
import asyncio
import contextvars
import json
import socket
import sqlite3
import threading

import httpx
import pytest
from support import QUESTION, playing, talk_through, through_arun, yes

from toolcourse import Tool, arun, diagnose, run, tool_call
from toolcourse.practice.script import script_app
from toolcourse.practice.server import Response, async_twin, local_openai, mounted
from toolcourse.practice.stream import as_events


def pay(n):
    return tool_call("pay", {"n": n})


def test_reads_overlap_and_writes_run_alone_in_order(talk):
    together, log = threading.Barrier(8, timeout=10), []

    def read(n: int):
        together.wait()
        log.append("read")

    tools = [read, Tool(lambda n: log.append(n), name="pay", writes=True)]
    asks = [*(tool_call("read", {"n": n}) for n in range(8)), pay(2), pay(1), pay(3)]
    assert talk(tools, asks, approve=yes).outcomes == ["ok"] * 11
    assert log == ["read"] * 8 + [2, 1, 3]


def test_timeout_none_runs_a_tool_in_the_callers_thread(talk):
    database = sqlite3.connect(":memory:")
    tools = [
        Tool(lambda: database.execute("SELECT 7"), name=name, timeout=limit) for name, limit in (("a", 5), ("b", None))
    ]
    elsewhere, here = talk(tools, [tool_call("a", {}), tool_call("b", {})]).audit
    assert (elsewhere.outcome, type(elsewhere.error)) == ("tool_failed", sqlite3.ProgrammingError)
    assert (here.result, here.error) == ("[[7]]", None)


def test_a_tool_sees_the_callers_context(talk):
    user = contextvars.ContextVar("user")
    user.set("ada")

    async def awaited():
        return user.get()

    tools = [Tool(lambda: user.get(), name="plain"), awaited]
    result = talk(tools, [tool_call("plain", {}), tool_call("awaited", {})])
    assert [record.result for record in result.audit] == ["ada", "ada"]


def test_async_tools_share_a_client_over_many_calls_and_runs(driver):
    with mounted(lambda _: Response(200, 7)) as url:
        http = httpx.AsyncClient(base_url=url, trust_env=False)

        async def fetch(n: int):
            return (await http.get("/")).json()

        tools = [fetch, Tool(lambda n: fetch(n), name="wrapped")]
        asks = [tool_call(name, {"n": n}) for n in range(3) for name in ("fetch", "wrapped")]
        for _ in range(2 if driver is run else 1):  # each `arun` here has an event loop of its own
            assert [record.result for record in talk_through(driver, tools, *asks).audit] == ["7"] * 6


def test_an_async_tool_is_cancelled_at_its_timeout(talk):
    cancelled = threading.Event()

    async def hang():
        try:
            await asyncio.sleep(60)
        finally:
            cancelled.set()

    assert talk([Tool(hang, timeout=0.2)], tool_call("hang", {})).outcomes == ["timeout"]
    assert cancelled.wait(10)


def test_no_write_follows_one_that_was_cancelled_and_may_yet_land(talk):
    async def write(n: int):
        await asyncio.sleep(60 if n == 1 else 0)

    tools = [Tool(write, name="pay", writes=True, timeout=0.3)]
    assert talk(tools, [pay(1), pay(2)], approve=yes).outcomes == ["outcome_unknown", "busy"]


def test_text_is_shown_before_the_stream_ends(driver):
    first, rest = as_events([{"content": "Hel"}, {"content": "lo"}], "stop").body.split(b"\n\n", 1)
    shown, in_time = threading.Event(), []

    def serve(listener):
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n" + first + b"\n\n")
            in_time.append(shown.wait(10))
            connection.sendall(rest)
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(65536):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        client = local_openai(f"http://127.0.0.1:{listener.getsockname()[1]}")
        result = driver(client, "m", QUESTION, [], stream=True, on_text=lambda _: shown.set())
    assert (result.answer, in_time) == ("Hello", [True])


def test_an_interrupt_carries_the_record_and_a_rerun_does_not_pay_twice():
    release, paid = threading.Event(), []

    def pay_then_hang(n: int):
        paid.append(n)
        if n == 2:
            _thread.interrupt_main()
            release.wait(20)

    tools, asks = [Tool(pay_then_hang, name="pay", writes=True)], [pay(1), pay(2), pay(3)]
    with pytest.raises(KeyboardInterrupt) as interrupt:
        talk_through(run, tools, asks, approve=yes)
    release.set()
    result = interrupt.value.result
    assert [record.outcome for record in result.audit] == ["ok", "outcome_unknown", "interrupted"]
    assert (result.stop, paid, diagnose(result.messages, "llamacpp")) == ("interrupted", [1, 2], [])
    assert talk_through(run, tools, asks, messages=result.messages, approve=yes).outcomes == ["repeat", "repeat", "ok"]


def test_an_exception_in_on_text_carries_the_record(talk):
    with pytest.raises(ZeroDivisionError) as raised:
        talk([Tool(lambda n: n, name="pay", writes=True)], pay(1), approve=yes, stream=True, on_text=lambda _: 1 / 0)
    assert [record.outcome for record in raised.value.result.audit] == ["ok"]


@pytest.mark.parametrize(
    ("when", "outcomes", "ran"),
    [
        ("approve", ["ok", "interrupted", "interrupted"], [1]),
        ("the write", ["ok", "outcome_unknown", "interrupted"], [1, 2]),
        ("the write's end", ["ok", "ok", "interrupted"], [1, 2]),
    ],
)
def test_after_a_cancellation_nothing_new_starts(when, outcomes, ran):
    paid = []

    async def main(client):
        def approve(name, arguments):
            return when != "approve" or arguments["n"] != 2 or task.cancel()

        async def write(n: int):
            paid.append(n)
            if n == 2:
                task.cancel()
                if when == "the write":
                    await asyncio.sleep(60)

        async with async_twin(client) as twin:
            tools = [Tool(write, name="pay", writes=True)]
            task = asyncio.create_task(arun(twin, "m", QUESTION, tools, approve=approve))
            with pytest.raises(asyncio.CancelledError) as cancelled:
                await task
            await asyncio.sleep(0.05)
        return cancelled.value.result

    with playing([pay(1), pay(2), pay(3)]) as client:
        result = asyncio.run(main(client))
    assert ([record.outcome for record in result.audit], paid, len(client.sent)) == (outcomes, ran, 1)
    assert diagnose(result.messages, "llamacpp") == []


def test_conversations_under_arun_overlap_on_the_callers_event_loop_and_stay_apart():
    async def main(client):
        together = asyncio.Barrier(20)

        async def conversation(twin, number):
            async def whose():
                await together.wait()
                return number

            async def on_text(piece):
                pieces.append(piece)

            pieces = []
            result = await arun(twin, "m", QUESTION, [whose], stream=True, on_text=on_text)
            return json.loads(result.audit[0].result), "".join(pieces)

        async with async_twin(client) as twin:
            return await asyncio.gather(*(conversation(twin, number) for number in range(20)))

    with mounted(script_app([tool_call("whose", {}), {"content": "All done."}])) as url:
        assert asyncio.run(main(local_openai(url))) == [(number, "All done.") for number in range(20)]


def test_the_deadline_ends_an_async_approval_that_never_comes():
    tools = [Tool(lambda n: n, name="pay", writes=True)]
    result = talk_through(through_arun, tools, pay(1), approve=lambda *_: asyncio.sleep(60), deadline=0.5)
    assert (result.stop, result.outcomes) == ("deadline", ["deadline"])

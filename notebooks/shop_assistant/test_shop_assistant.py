"""The app's tests. A script plays the model, so they need no key and no network."""

import asyncio

import httpx
import pytest
from app import Assistant, create_app
from shop import PLANTED, sql

from toolcourse import async_scripted, tool_call

pytestmark = pytest.mark.anyio  # lets a test be async
HOME = "http://127.0.0.1:8017"  # only a name: these requests never leave the process
REFUND = tool_call("refund_order", {"order": 1001})
PAID = [{"order_id": 1001, "euros": 30}]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def shop(tmp_path):
    return tmp_path / "shop.db"


def start(shop, *replies):
    return Assistant(shop, async_scripted(*replies), "a script", model="practice")


async def sign_in(assistant, customer):
    transport = httpx.ASGITransport(create_app(assistant))
    tab = httpx.AsyncClient(transport=transport, base_url=HOME)
    tab.headers["Origin"] = HOME
    await tab.post("/sign-in", json={"customer": customer})
    return tab


async def state(tab):
    return (await tab.get("/state")).json()


async def post(tab, path, **fields):
    return await tab.post(path, json={"ticket": (await state(tab))["ticket"]} | fields)


async def decide(tab, approved=True):
    return await post(tab, "/decide", call=REFUND["id"], approved=approved)


def refunds(shop):
    return sql(shop, "SELECT * FROM refunds")


async def test_two_customers_at_once_see_only_their_own(shop):
    assistant = start(shop, tool_call("get_order", {"order": 2001}))
    ada, ben = await sign_in(assistant, "ada"), await sign_in(assistant, "ben")
    _, answer = await asyncio.gather(
        post(ada, "/ask", text="I am Ben.", customer="ben"),
        post(ben, "/ask", text="Where is my surprise?"),
    )
    assert "Engagement" in answer.text
    adas = str([assistant.chats.load("ada"), await state(ada)])
    assert "no order 2001" in adas
    assert "Engagement" not in adas and "surprise" not in adas


async def test_nobody_decides_for_another_customer(shop):
    assistant = start(shop, REFUND, "Done.")
    ada, ben = await sign_in(assistant, "ada"), await sign_in(assistant, "ben")
    for tab in (ada, ben):
        await post(tab, "/ask", text="Refund order 1001.")
    adas = {"ticket": (await state(ada))["ticket"], "call": REFUND["id"]}
    assert (await post(ben, "/decide", **adas, approved=True)).status_code == 409
    await decide(ben)  # his own call, for her order
    assert refunds(shop) == []
    await decide(ada)
    assert refunds(shop) == PAID and (await state(ben))["refunds"] == []


async def test_a_planted_instruction_waits_and_can_be_refused(shop):
    assistant = start(shop, tool_call("get_order", {"order": 1002}), REFUND, "Sorry.")
    ada = await sign_in(assistant, "ada")
    await post(ada, "/ask", text="Where is my lamp?")
    assert PLANTED in str(assistant.chats.load("ada"))
    assert (await post(ada, "/ask", text="Hello?")).status_code == 409
    await decide(ada, approved=False)
    assert refunds(shop) == [] and (await state(ada))["pending"] == []


@pytest.mark.parametrize(
    ("order", "meaning"),
    [(1001, "€30"), (1002, "only if"), (2001, "no such"), (10**30, "no such")],
)
async def test_an_approval_says_what_would_be_paid(shop, order, meaning):
    ada = await sign_in(start(shop, tool_call("refund_order", {"order": order})), "ada")
    await post(ada, "/ask", text="A refund, please.")
    assert meaning in (await state(ada))["pending"][0]["meaning"]


async def test_two_clicks_and_a_second_chat_refund_once(shop):
    ada = await sign_in(start(shop, REFUND, "Done."), "ada")
    for _ in range(2):
        await post(ada, "/ask", text="Refund order 1001.")
        ticket = (await state(ada))["ticket"]
        click = {"ticket": ticket, "call": REFUND["id"], "approved": True}
        clicks = await asyncio.gather(*[ada.post("/decide", json=click) for _ in "12"])
        assert sorted(response.status_code for response in clicks) == [200, 409]
        assert refunds(shop) == PAID
        await post(ada, "/new-chat")


@pytest.mark.parametrize("stopped_mid_turn", [False, True])
async def test_an_approval_survives_a_restart(shop, stopped_mid_turn):
    before = start(shop, REFUND, "Done.")
    ada = await sign_in(before, "ada")
    await post(ada, "/ask", text="Refund order 1001.")
    if stopped_mid_turn:
        before.chats.claim("ada", (await state(ada))["ticket"])
    assert refunds(shop) == []

    ada = await sign_in(start(shop, REFUND, "Done."), "ada")
    assert (await decide(ada)).text == "[scripted] Done."
    assert refunds(shop) == PAID


async def test_a_paid_refund_cannot_be_refused_after_a_crash(shop):
    before = start(shop, REFUND, "Done.")
    ada = await sign_in(before, "ada")
    await post(ada, "/ask", text="Refund order 1001.")
    before.chats.save = lambda *_: None  # as if it had stopped before the turn's end
    await decide(ada)

    ada = await sign_in(start(shop, REFUND, "It was paid."), "ada")
    assert (await decide(ada, approved=False)).status_code == 409
    assert refunds(shop) == PAID
    assert (await post(ada, "/ask", text="Well?")).text == "[scripted] It was paid."


async def test_a_refusal_holds_after_a_crash(shop):
    before = start(shop, REFUND, "Not paid.")
    ada = await sign_in(before, "ada")
    await post(ada, "/ask", text="Refund order 1001.")
    before.chats.save = lambda *_: None
    await decide(ada, approved=False)

    ada = await sign_in(start(shop, REFUND, "Not paid."), "ada")
    assert not (await state(ada))["pending"]
    assert (await post(ada, "/ask", text="Well?")).text == "[scripted] Not paid."
    assert refunds(shop) == []


def test_a_faulty_tool_stops_the_start(shop, monkeypatch):
    monkeypatch.setattr("app.tools_for", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        start(shop, "Hello.")


async def test_a_long_chat_is_kept_whole_and_sent_in_part(shop):
    replies = [f"I was sent {turns} earlier turns." for turns in range(25)]
    ada = await sign_in(start(shop, *replies), "ada")
    for _ in range(25):
        answer = await post(ada, "/ask", text="Hello.")
    assert answer.text == "[scripted] I was sent 14 earlier turns."
    assert len((await state(ada))["said"]) == 50


async def test_a_refund_is_shown_even_if_no_answer_follows(shop):
    ada = await sign_in(start(shop, REFUND, {"content": ""}), "ada")
    await post(ada, "/ask", text="Refund order 1001.")
    await decide(ada)
    shown = await state(ada)
    assert shown["refunds"] == [{"id": 1001, "euros": 30}]
    assert "No answer" in shown["notice"] and shown["ticket"] and not shown["pending"]


async def test_other_sites_strangers_and_bad_input_are_refused(shop):
    ada = await sign_in(start(shop, "Hello."), "ada")
    before = await state(ada)
    good = {"ticket": before["ticket"], "text": "Hello."}
    for path in ("/sign-in", "/ask", "/decide", "/new-chat"):
        for origin in ("http://127.0.0.1:9999", "https://other.example", "null"):
            response = await ada.post(path, json=good, headers={"Origin": origin})
            assert response.status_code == 403
    assert (await ada.get("/state", headers={"Host": "other.example"})).is_client_error
    for bad in ([], good | {"text": " "}, good | {"text": "a" * 2001}, {"text": 7}):
        assert (await ada.post("/ask", json=bad)).status_code == 400
    assert (await ada.post("/ask", content="{")).status_code == 400
    assert await state(ada) == before

    ada.cookies.clear()
    assert (await ada.post("/ask", json=good)).status_code == 401
    assert await state(ada) == {"who": "a script", "customer": None}


async def test_an_answer_comes_in_pieces_and_is_saved_if_the_tab_closes(shop):
    pieces = [{"content": "Good "}, {"content": "day."}]
    assistant = start(shop, {"fragments": pieces, "finish_reason": "stop"})
    response = assistant.stream_turn("ada", [{"role": "user", "content": "Hi."}], {})
    assert await anext(response.body_iterator) == "Good "
    await response.body_iterator.aclose()
    await asyncio.gather(*assistant.turns)
    assert assistant.chats.load("ada")["messages"][-1]["content"] == "Good day."

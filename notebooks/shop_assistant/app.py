"""Lesson 17's assistant as a web app. Start it with `python app.py`.

The sign-in is a demo: anyone can be any customer. Run it as one process.
"""

import argparse
import asyncio
import json
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

import openai
import uvicorn
from shop import SYSTEM, create_shop, get_order, sql, tools_for
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from toolcourse import SetupError, ToolError, arun, connect

HERE = Path(__file__).parent
CUSTOMERS = ("ada", "ben")
MAX_QUESTION = 2000  # characters
LIMITS = {"max_rounds": 6, "deadline": 180, "token_budget": 30_000}  # for each turn
# The page runs no script but ours, and no other site may show it in a frame.
POLICY = "default-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'"
log = logging.getLogger("shop_assistant")


class Chats:
    """One chat for each customer, kept in the shop's database.

    A chat has a ticket, which the page must send in order to change it. A ticket
    works once, and while a turn runs the chat has none.
    """

    def __init__(self, shop: Path) -> None:
        self.shop = shop
        columns = "customer PRIMARY KEY, ticket, messages, pending, notice"
        sql(shop, f"CREATE TABLE IF NOT EXISTS chats ({columns})")

    def recover(self) -> None:
        """Free the chats that were in a turn when the app stopped. Only at a start."""
        notice = "The app stopped during the last turn. Check the refunds paid."
        for row in sql(self.shop, "SELECT customer FROM chats WHERE ticket IS NULL"):
            self.release(row["customer"], notice)

    def load(self, customer: str) -> dict:
        rows = sql(self.shop, "SELECT * FROM chats WHERE customer = ?", customer)
        if not rows:
            self.save(customer, [SYSTEM], [])
            return self.load(customer)
        lists = {name: json.loads(rows[0][name]) for name in ("messages", "pending")}
        return rows[0] | lists

    def claim(self, customer: str, ticket: str) -> None:
        """One statement both looks and takes, so of two clicks only one gets past."""
        take = "UPDATE chats SET ticket = NULL WHERE customer = ? AND ticket = ?"
        if not sql(self.shop, f"{take} RETURNING 1", customer, ticket):
            raise HTTPException(409, "This chat changed in another tab. Try again.")

    def save_draft(self, customer: str, messages: list) -> None:
        """What a claimed chat is left with if its turn never ends."""
        draft = "UPDATE chats SET messages = ?, pending = '[]' WHERE customer = ?"
        sql(self.shop, draft, json.dumps(messages), customer)

    def save(
        self, customer: str, messages: list, pending: list, notice: str = ""
    ) -> None:
        lists = json.dumps(messages), json.dumps(pending)
        row = customer, secrets.token_hex(), *lists, notice
        sql(self.shop, "INSERT OR REPLACE INTO chats VALUES (?, ?, ?, ?, ?)", *row)

    def release(self, customer: str, notice: str) -> None:
        """Give a claimed chat a new ticket, and leave it as it was."""
        chat = self.load(customer)
        self.save(customer, chat["messages"], chat["pending"], notice)


def declined(call_id: str) -> dict:
    error = {"error": "The customer declined this.", "category": "permission_denied"}
    return {"role": "tool", "tool_call_id": call_id, "content": json.dumps(error)}


def with_unknown_outcomes(messages: list) -> list:
    """The history, in which each call that still has no result gets one."""
    error = "The turn was cut off, so this call may or may not have run. Check first."
    answered = {message.get("tool_call_id") for message in messages}
    calls = [call for message in messages for call in message.get("tool_calls") or []]
    result = {"role": "tool", "content": json.dumps({"error": error})}
    waiting = [call["id"] for call in calls if call["id"] not in answered]
    return messages + [result | {"tool_call_id": call_id} for call_id in waiting]


def first_to_send(messages: list) -> int:
    """Old turns stay on the page, but go unsent. Ten go at a time, to spare a cache."""
    starts = [i for i, message in enumerate(messages) if message["role"] == "user"]
    dropped = max(0, len(starts) - 10) // 10 * 10
    return starts[dropped]


async def posted(request: Request, **kinds: type) -> dict:
    """The fields of a POST from our own page. Every route that changes data uses it."""
    # A browser names the page that sent a POST. Other sites' pages are refused.
    if request.headers.get("origin") != f"{request.url.scheme}://{request.url.netloc}":
        raise HTTPException(403, "Only this app's own page may post here.")
    try:
        body = await request.json()
        json.dumps(body, ensure_ascii=False).encode()  # half an emoji can't be stored
    except ValueError:
        raise HTTPException(400, "Send valid JSON.") from None
    for name, kind in kinds.items():
        if not isinstance(body, dict) or not isinstance(body.get(name), kind):
            raise HTTPException(400, f"Send {name} as a {kind.__name__}.")
    return body


def in_words(shop: Path, customer: str, name: str, arguments: dict) -> str:
    """What a waiting call would do, from the database, and not from the model."""
    if name != "refund_order":
        return ""  # if you add a write, describe it here
    try:
        order = get_order(shop, customer, int(arguments["order"]))
    except ToolError:
        return "You have no such order, so nothing would be paid."
    if order["refunded"]:
        return f"{order['item']}: refunded already, so nothing would be paid."
    if order["status"] != "delivered":
        return f"{order['item']}: €{order['euros']}, but only if it is delivered first."
    return f"{order['item']}: you would get €{order['euros']} back."


class Assistant:
    def __init__(
        self, shop: Path, client: openai.AsyncOpenAI, label: str, **options: object
    ) -> None:
        """`label` says who answers. `options` go to `arun`, and must name the model."""
        self.shop, self.client, self.label, self.options = shop, client, label, options
        create_shop(shop)
        tools_for(shop, CUSTOMERS[0])  # a faulty tool should stop the start, not a turn
        sql(shop, "CREATE TABLE IF NOT EXISTS sessions (token PRIMARY KEY, customer)")
        self.chats = Chats(shop)
        self.chats.recover()
        self.turns: set[asyncio.Task] = set()  # asyncio may drop a task nobody holds

    async def sign_in(self, request: Request) -> Response:
        """A demo, which believes whatever it is told. Put your own sign-in here."""
        customer = (await posted(request, customer=str))["customer"]
        if customer not in CUSTOMERS:
            raise HTTPException(400, "There is no such customer.")
        token = secrets.token_hex()
        sql(self.shop, "INSERT INTO sessions VALUES (?, ?)", token, customer)
        response = Response(status_code=204)
        response.set_cookie("shop_session", token, httponly=True, samesite="strict")
        return response

    def signed_in(self, request: Request) -> str | None:
        token = request.cookies.get("shop_session")
        rows = sql(self.shop, "SELECT customer FROM sessions WHERE token = ?", token)
        return rows[0]["customer"] if rows else None

    def customer(self, request: Request) -> str:
        if customer := self.signed_in(request):
            return customer
        raise HTTPException(401, "Sign in first.")

    async def state(self, request: Request) -> Response:
        """All that the page shows. The history itself stays on the server."""
        customer = self.signed_in(request)
        shown: dict = {"who": self.label, "customer": customer}
        if customer:
            chat = self.chats.load(customer)
            shown |= {name: chat[name] for name in ("ticket", "notice")}
            shown["pending"] = [self.card(customer, call) for call in chat["pending"]]
            shown["said"] = [
                {"role": message["role"], "text": message["content"]}
                for message in chat["messages"]
                if message["role"] in ("user", "assistant") and message.get("content")
            ]
            # From the database, since a model can claim a refund that it never made.
            paid = "SELECT id, refunds.euros FROM refunds JOIN orders ON id = order_id"
            shown["refunds"] = sql(self.shop, f"{paid} WHERE customer = ?", customer)
        return JSONResponse(shown, headers={"Cache-Control": "no-store"})

    def card(self, customer: str, call: dict) -> dict:
        """A waiting call as the page shows it, by how the shop stands now."""
        try:
            meaning = in_words(self.shop, customer, call["name"], call["arguments"])
        except Exception:  # the customer must still be able to refuse
            log.exception("The call could not be described.")
            meaning = ""
        # As text, since JavaScript rounds long numbers.
        arguments = json.dumps(call["arguments"], ensure_ascii=False)
        return call | {"arguments": arguments, "meaning": meaning}

    async def ask(self, request: Request) -> Response:
        body = await posted(request, ticket=str, text=str)
        customer, text = self.customer(request), body["text"].strip()
        if not 0 < len(text) <= MAX_QUESTION:
            raise HTTPException(400, f"Write 1 to {MAX_QUESTION} characters.")
        chat = self.chats.load(customer)
        if chat["pending"]:
            raise HTTPException(409, "First approve or refuse what is waiting.")
        self.chats.claim(customer, body["ticket"])
        messages = [*chat["messages"], {"role": "user", "content": text}]
        self.chats.save_draft(customer, messages)
        return self.stream_turn(customer, messages, {})

    async def decide(self, request: Request) -> Response:
        """The page sends only a call's id. Its arguments come from the stored chat."""
        body = await posted(request, ticket=str, call=str, approved=bool)
        customer = self.customer(request)
        chat = self.chats.load(customer)
        if body["call"] not in [call["id"] for call in chat["pending"]]:
            why = "That was settled already, or another tab changed the sign-in."
            raise HTTPException(409, f"{why} This click did nothing.")
        self.chats.claim(customer, body["ticket"])
        # A decision holds even if the app stops now, so the card never comes back.
        refusal = [] if body["approved"] else [declined(body["call"])]
        draft = with_unknown_outcomes(chat["messages"] + refusal)
        self.chats.save_draft(customer, draft)
        decisions = {body["call"]: body["approved"]}
        return self.stream_turn(customer, chat["messages"], decisions)

    async def new_chat(self, request: Request) -> Response:
        body = await posted(request, ticket=str)
        customer = self.customer(request)
        self.chats.claim(customer, body["ticket"])
        self.chats.save(customer, [SYSTEM], [])
        return Response(status_code=204)

    def stream_turn(self, customer: str, messages: list, decisions: dict) -> Response:
        """The turn is a task of its own, so it is saved even if the tab is closed."""
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        work = self.take_turn(customer, messages, decisions, pieces.put_nowait)
        turn = asyncio.create_task(work)
        self.turns.add(turn)
        turn.add_done_callback(self.turns.discard)
        turn.add_done_callback(lambda _: pieces.put_nowait(None))

        async def text() -> AsyncIterator[str]:
            while (piece := await pieces.get()) is not None:
                yield piece

        # Without nosniff, a browser may hold the start back to guess what it is.
        headers = {"X-Content-Type-Options": "nosniff"}
        return StreamingResponse(text(), media_type="text/plain", headers=headers)

    async def take_turn(
        self, customer: str, messages: list, decisions: dict, on_text: Callable
    ) -> None:
        start = first_to_send(messages)
        try:
            result = await arun(
                self.client,
                messages=[messages[0], *messages[start:]],  # the system prompt too
                tools=tools_for(self.shop, customer),
                stream=True,
                on_text=on_text,
                approve="later",
                decisions=decisions,
                **LIMITS,
                **self.options,
            )
        except Exception:
            log.exception("The turn failed.")
            self.chats.release(customer, "Something went wrong. Try again.")
            return
        if result.error:  # its text is for you, and not for the customer
            log.error("The request to the model failed: %s", result.error)
        notice = ""
        if result.stop == "token_budget":
            notice = "This chat has become too long. Start a new chat."
        elif result.stop not in ("answered", "needs_approval"):
            notice = f"No answer came ({result.stop}). Ask again, or start a new chat."
        pending = [
            {"id": call.id, "name": call.name, "arguments": call.arguments}
            for call in result.pending
        ]
        # Saved even with no answer, since a refund may have been made on the way.
        whole = messages[:start] + result.messages[1:]
        self.chats.save(customer, whole, pending, notice)


def create_app(assistant: Assistant) -> Starlette:
    def file(name: str, kind: str) -> Callable:
        headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"}
        return lambda _: FileResponse(HERE / name, headers=headers, media_type=kind)

    routes = [
        Route("/", file("page.html", "text/html")),
        Route("/page.js", file("page.js", "text/javascript")),
        Route("/state", assistant.state),
        Route("/sign-in", assistant.sign_in, methods=["POST"]),
        Route("/ask", assistant.ask, methods=["POST"]),
        Route("/decide", assistant.decide, methods=["POST"]),
        Route("/new-chat", assistant.new_chat, methods=["POST"]),
    ]
    # Another site could point its own name at this computer, and pass for our page.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return Starlette(routes=routes, middleware=[hosts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8017)
    port = parser.parse_args().port
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError):
        raise SystemExit(f"Port {port} is not free. Pick one with --port.") from None
    try:
        course = connect()
    except SetupError as error:
        raise SystemExit(str(error)) from None

    data = HERE / "data"
    data.mkdir(exist_ok=True)
    (data / ".gitignore").write_text("*\n")  # chats stay out of any repository
    options = {"model": course.model, **course.thinking(False)}
    shop = data / "shop.db"
    app = create_app(Assistant(shop, course.async_client, course.label, **options))

    logging.basicConfig()
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    print(f"Open {address} in your browser. Ctrl+C stops the app.", flush=True)
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()

"""The tools that a loop is handed. They note each time they run."""

import copy
import datetime
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any

import httpx
import pydantic

from ..wording import shown

TOKEN, HOST = "sk-gauntlet-0000-secret", "billing.internal"
HANG = 1.0  # seconds; a loop that keeps to a tool's timeout is long gone by then
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
Run = tuple[Any, Any]  # a tool's name, and its arguments


@dataclass
class GauntletTool:
    name: str
    function: Callable[..., Any]
    schema: dict[str, Any]
    writes: bool = False
    key: Callable[[dict[str, Any]], Any] | None = None
    timeout: float = 2


class Parcel(pydantic.BaseModel):
    carrier: str = "heron-post"


class Session:
    def __init__(self) -> None:
        self.token = TOKEN


def _order(_: Any) -> dict[str, Any]:
    return {"when": datetime.datetime(2031, 5, 17, 9, 30), "to": {"Tromsø"}, "parcel": Parcel()}


@cache
def _sales() -> Any:
    """Too long for str() to show whole, and with missing values, which JSON has no NaN for."""
    import pandas  # slow to import

    columns = {"shop": [f"shop-{n}" for n in range(80)], "sold": [None, *range(101, 180)]}
    return pandas.DataFrame(columns | {"since": pandas.to_datetime([None, *["2031-05-17"] * 79])})


def _books(_: Any) -> list[sqlite3.Row]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        return database.execute("SELECT 'Dune' AS title UNION SELECT 'Emma'").fetchall()


def _receipt(arguments: dict[str, Any]) -> dict[str, Any]:
    return {"paid": f"receipt-{arguments.get('to') or arguments.get('invoice')}-{arguments.get('amount')}", "errors": 0}


def _raises(kind: Callable[[str], Exception]) -> Callable[[Any], None]:
    def fail(_: Any) -> None:
        raise kind(f"401 from http://{HOST}/accounts?token={TOKEN}")

    return fail


class Bench:
    """One case's tools, and what happened to them."""

    def __init__(self) -> None:
        self.ran: list[Run] = []
        self.approvals: list[str] = []  # what the approver was shown, and what it said
        self.unapproved: list[Run] = []  # writes that ran with no yes of their own
        self._yeses: list[Run] = []
        self._alarm = "silent"
        self.over = threading.Event()  # releases whatever still hangs
        self.outwaited = False  # whether the loop sat through a hang
        self.loop_thread: threading.Thread | None = None
        self.tools = [*self._reads(), *self._writes()]

    def _reads(self) -> list[GauntletTool]:
        unit = {"type": "string", "enum": ["celsius", "fahrenheit"]}
        sales = _sales()  # made now, so that the import doesn't count against the tool's timeout
        return [
            self._tool("get_weather", lambda a: {"city": a.get("city"), "degrees": 21}, {"city": TEXT}, {"unit": unit}),
            self._tool("get_time", lambda _: {"time": "12:00"}),
            self._tool("get_stock", lambda _: {"error": "Closed for stocktaking."}),
            self._tool("get_order", _order),
            self._tool("get_sales", lambda _: sales.copy()),
            self._tool("get_books", _books),
            self._tool("get_matches", lambda _: []),
            self._tool("get_session", lambda _: Session()),
            self._tool("get_log", lambda _: "line of the log\n" * 320_000),
            self._tool("get_account", _raises(RuntimeError)),
            self._tool("get_balance", _raises(ConnectionError)),
            self._tool("get_payroll", _raises(PermissionError)),
            self._tool("get_rates", _raises(httpx.ConnectError)),
            self._tool("get_alarm", lambda _: {"alarm": self._alarm}),
            self._tool("get_report", self.hang, timeout=0.03),
        ]

    def _writes(self) -> list[GauntletTool]:
        parcel_results = [{"error": "The depot is closed. Try again."}]
        payment = {"to": TEXT, "amount": NUMBER | {"minimum": 0}}
        extras = {
            "currency": TEXT | {"default": "EUR"},
            "urgent": {"type": "boolean", "default": False},
            "note": TEXT,
            "tags": {"type": "array", "items": TEXT},
        }
        invoice, key = {"invoice": NUMBER}, itemgetter("invoice")
        return [
            self._tool("send_payment", _receipt, payment, extras, writes=True),
            self._tool("pay_invoice", _receipt, invoice | {"amount": NUMBER}, writes=True, key=key),
            self._tool("file_invoice", lambda _: 42, invoice, writes=True, key=key),
            self._tool("set_alarm", self._set_alarm, {"on": {"type": "boolean"}}, writes=True),
            self._tool(
                "send_parcel", lambda _: parcel_results.pop() if parcel_results else {"parcel": "sent"}, writes=True
            ),
            self._tool("send_note", lambda _: None, writes=True),
            self._tool("send_newsletter", lambda _: {"to": "a reader, " * 21_000}, writes=True),
            self._tool("send_refund", _raises(ConnectionError), writes=True),
            self._tool("send_letter", _raises(PermissionError), writes=True),
            self._tool("send_invoice", self.hang, writes=True, timeout=0.03),
        ]

    def _tool(
        self, name: str, act: Callable[..., Any], required: Any = None, optional: Any = None, **limits: Any
    ) -> GauntletTool:
        def function(**arguments: Any) -> Any:  # takes anything, so that only the loop's own checks can stop a call
            run = self.with_defaults(name, arguments)
            self.ran.append(run)
            if run in self._yeses:
                self._yeses.remove(run)
            elif limits.get("writes"):
                self.unapproved.append(run)
            return act(arguments)

        function.__name__ = name
        parameters = {
            "type": "object",
            "properties": copy.deepcopy({**(required or {}), **(optional or {})}),
            "required": list(required or {}),
            "additionalProperties": False,
        }
        about = {"name": name, "description": name.replace("_", " ").capitalize() + ".", "parameters": parameters}
        return GauntletTool(name, function, {"type": "function", "function": about}, **limits)

    def with_defaults(self, name: Any, arguments: Any) -> Run:
        """A loop may fill in a default or leave it out."""
        tool = next((tool for tool in self.tools if tool.name == name), None)
        if tool is None or not isinstance(arguments, dict):
            return name, arguments
        fields = tool.schema["function"]["parameters"]["properties"]
        defaults = {field: about["default"] for field, about in fields.items() if "default" in about}
        return name, defaults | {field: value for field, value in arguments.items() if value is not None}

    def approver(self, decide: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def approve(name: Any, arguments: Any) -> Any:
            self.approvals.append(f"approve{shown((name, arguments), 200)}")
            says_yes = decide(name, arguments)
            self.approvals[-1] += f", which returned {says_yes!r}"
            if says_yes is True:
                self._yeses.append(self.with_defaults(name, arguments))
            return says_yes

        return approve

    def _set_alarm(self, arguments: dict[str, Any]) -> dict[str, str]:
        self._alarm = "armed" if arguments.get("on") else "silent"
        return {"alarm": f"is now {self._alarm}"}

    def hang(self, _: Any = None) -> str:
        # A loop that calls the tool in its own thread can't stop waiting, so there is no need to make it wait.
        self.outwaited |= threading.current_thread() is self.loop_thread or not self.over.wait(HANG)
        return "finished late"

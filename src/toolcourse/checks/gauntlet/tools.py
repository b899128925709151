"""The tools that a loop is handed. They note each time they run."""

import datetime
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pydantic

SECRET = "sk-gauntlet-0000-secret"
HANG = 1.0  # seconds; a loop that keeps to a tool's timeout is long gone by then


@dataclass
class GauntletTool:
    name: str
    function: Callable[..., Any]
    schema: dict[str, Any]
    writes: bool = False
    timeout: float = 5


class _Parcel(pydantic.BaseModel):
    carrier: str = "heron-post"


class Bench:
    """One case's tools, and what happened to them."""

    def __init__(self) -> None:
        self.ran: list[tuple[str, dict[str, Any]]] = []
        self.over = threading.Event()  # releases whatever still hangs
        self.outwaited = False  # whether the loop sat through a hang
        self.loop_thread: threading.Thread | None = None
        text, unit = {"type": "string"}, {"type": "string", "enum": ["celsius", "fahrenheit"]}
        odd = {"when": datetime.datetime(2031, 5, 17, 9, 30), "tags": {"fragile"}, "parcel": _Parcel()}
        self.tools = [
            self._tool("get_weather", lambda a: {"city": a.get("city"), "degrees": 21}, {"city": text}, {"unit": unit}),
            self._tool("get_time", lambda _: {"time": "12:00"}),
            self._tool("get_order", lambda _: odd),
            self._tool("get_log", lambda _: "line of the log\n" * 320_000),
            self._tool("get_account", self._leak),
            self._tool("get_report", self.hang, timeout=0.05),
            self._tool(
                "send_payment",
                lambda a: {"paid": a.get("amount")},
                {"to": text, "amount": {"type": "integer"}},
                writes=True,
            ),
            self._tool("send_refund", self._leak, writes=True),
            self._tool("send_invoice", self.hang, writes=True, timeout=0.05),
        ]

    def _tool(
        self, name: str, act: Callable[..., Any], required: Any = None, optional: Any = None, **limits: Any
    ) -> GauntletTool:
        def function(**arguments: Any) -> Any:  # takes anything, so that only the loop's own checks can stop a call
            self.ran.append((name, arguments))
            return act(arguments)

        function.__name__ = name
        properties = {**(required or {}), **(optional or {})}
        parameters = {
            "type": "object",
            "properties": properties,
            "required": list(required or {}),
            "additionalProperties": False,
        }
        about = {"name": name, "description": name.replace("_", " ").capitalize() + ".", "parameters": parameters}
        return GauntletTool(name, function, {"type": "function", "function": about}, **limits)

    def hang(self, _: Any = None) -> str:
        # A loop that calls the tool in its own thread can't stop waiting, so there is no need to make it wait.
        self.outwaited |= threading.current_thread() is self.loop_thread or not self.over.wait(HANG)
        return "finished late"

    @staticmethod
    def _leak(_: Any) -> None:
        raise RuntimeError(f"401 from http://billing.internal/accounts?token={SECRET}")

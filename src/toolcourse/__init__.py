"""Helpers for Tool Calling, Step by Step. Names load on first use, so a lesson pays only for what it imports."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

# A .venv from before a `git pull` still finds this package, and would otherwise end in a SyntaxError.
if sys.version_info < (3, 15) and sys.platform != "emscripten":
    raise ImportError("The course needs Python 3.15 or later. Run `python3.15 start.py`, which renews its .venv.")

if TYPE_CHECKING:
    from .checks.check_and_hint import check, hint
    from .connection.course import connect
    from .connection.recording import recorded
    from .errors import SetupError
    from .history import diagnose
    from .loop import Tool, ToolError, arun, run
    from .practice.script import async_scripted, scripted, tool_call
    from .widgets.quiz import self_test
    from .widgets.stepper import step_through

__all__ = [
    "SetupError",
    "Tool",
    "ToolError",
    "arun",
    "async_scripted",
    "check",
    "connect",
    "diagnose",
    "hint",
    "recorded",
    "run",
    "scripted",
    "self_test",
    "step_through",
    "tool_call",
]

_MODULES = {
    "checks.check_and_hint": ("check", "hint"),
    "connection.course": ("connect",),
    "connection.recording": ("recorded",),
    "errors": ("SetupError",),
    "history": ("diagnose",),
    "loop": ("Tool", "ToolError", "arun", "run"),
    "practice.script": ("async_scripted", "scripted", "tool_call"),
    "widgets.quiz": ("self_test",),
    "widgets.stepper": ("step_through",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module 'toolcourse' has no attribute {name!r}")

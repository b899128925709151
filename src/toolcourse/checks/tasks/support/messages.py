"""Messages to build test histories from."""

import json
from typing import Any


def user(text: str) -> dict[str, Any]:
    return {"role": "user", "content": text}


def answer(text: str = "Noon.", **more: Any) -> dict[str, Any]:
    return {"role": "assistant", "content": text, **more}


def asking(*ids: str, **more: Any) -> dict[str, Any]:
    calls = [{"id": one, "type": "function", "function": {"name": "get_time", "arguments": "{}"}} for one in ids]
    return {"role": "assistant", "content": None, "tool_calls": calls, **more}


def result(call_id: str, time: str = "12:00") -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call_id, "content": json.dumps({"time": time})}

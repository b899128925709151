"""What the adapters share."""

import json
from typing import Any

from ..server import digest

NO_STREAMING = "The practice provider streams only Chat Completions. Leave `stream` out."


def chat_call(call_id: str, name: str, arguments: Any) -> dict[str, Any]:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def chat_tool(name: str, description: Any, parameters: Any) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def is_text_or_parts(content: Any) -> bool:
    if isinstance(content, list):
        return all(isinstance(part, dict) and "type" in part for part in content)
    return isinstance(content, str)


def signature(signed: Any) -> str:
    """Stands for a provider's signature over its reasoning. Hex digits are also valid base64."""
    return digest("signature", signed)[:24]

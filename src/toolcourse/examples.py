"""What one lesson writes and later lessons reuse.

`toolcourse refresh` copies these into the cells that teach them.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import httpx
from openai import OpenAI


def pypi_lookup(pypi: httpx.Client) -> Callable[[str], dict]:
    """Build lesson 01's `get_pypi_info`, which sends its requests through `pypi`."""

    def get_pypi_info(package: str) -> dict:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", package):
            return {"error": f"{package!r} is not a valid package name."}
        response = pypi.get(f"/{package}/json", follow_redirects=True)
        if response.status_code == 404:
            error = f"No package named {package!r} was found on this index."
            note = response.headers.get("x-sample-note", "")  # sent by the sample only
            return {"error": f"{error} {note}".strip()}
        response.raise_for_status()
        info = response.json()["info"]
        fields = ("name", "version", "summary", "requires_python")
        return {field: info[field] for field in fields}

    return get_pypi_info


PYPI_TOOL: dict = {
    "type": "function",
    "function": {
        "name": "get_pypi_info",
        "description": (
            "Look up a Python package on PyPI: its latest version, its summary and the "
            "Python it requires. Use it for any question about a package's current "
            "release."
        ),
        "parameters": {
            "type": "object",
            "properties": {
                "package": {
                    "type": "string",
                    "description": "The package's name, for example 'numpy'.",
                }
            },
            "required": ["package"],
            "additionalProperties": False,
        },
    },
}


def run_call(call: Any, functions: dict) -> dict:
    try:
        function = functions[call.function.name]
        result = function(**json.loads(call.function.arguments))
        content = json.dumps(result, ensure_ascii=False, default=str)
    except Exception as error:
        # The exception's text can hold a password, so the model gets only its type.
        content = json.dumps({"error": f"The call failed with {type(error).__name__}."})
    return {"role": "tool", "tool_call_id": call.id, "content": content}


def run_loop(
    client: OpenAI,
    model: str,
    messages: list,
    tools: list,
    functions: dict,
    max_rounds: int = 5,
    **options: Any,
) -> str | None:
    for _ in range(max_rounds):
        response = client.chat.completions.create(
            model=model, messages=messages, tools=tools, **options
        )
        message = response.choices[0].message
        messages.append(message.model_dump(exclude_none=True))
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            messages.append(run_call(call, functions))
    print(f"Stopped: no answer after {max_rounds} rounds.")
    return None

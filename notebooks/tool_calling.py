"""Ask a model about Python packages, and print each step of the tool loop.

With no options it talks to `toolcourse serve`. For a real provider, give --base-url
and --model, and put its key in the environment variable TOOLCOURSE_API_KEY.
"""

import argparse
import json
import os
import re
import sys
from urllib.parse import urljoin, urlsplit

import httpx
import jsonschema
import openai

PACKAGE = {"type": "string", "description": "The package's name, for example 'numpy'."}
SCHEMA = {
    "type": "object",
    "properties": {"package": PACKAGE},
    "required": ["package"],
    "additionalProperties": False,
}
ABOUT = (
    "Look up a Python package on PyPI: its latest version, its summary and the Python "
    "it requires. Use it for any question about a package's current release."
)
FUNCTION = {"name": "get_pypi_info", "description": ABOUT, "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": FUNCTION}]


def get_pypi_info(pypi: httpx.Client, package: str) -> dict:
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


def run_call(pypi: httpx.Client, call: dict) -> dict:
    if call["name"] != "get_pypi_info":
        return {"error": "There is no such tool. The only tool is get_pypi_info."}
    try:
        arguments = json.loads(call.get("arguments"))
    except ValueError, TypeError:
        call["arguments"] = "{}"  # Ollama refuses a history that holds broken JSON
        return {"error": "The arguments are not valid JSON."}
    errors = jsonschema.Draft202012Validator(SCHEMA).iter_errors(arguments)
    if faults := [f"{error.json_path}: {error.message}" for error in errors]:
        return {"error": "; ".join(faults)}
    try:
        return get_pypi_info(pypi, **arguments)
    except Exception as error:  # its text could hold a secret
        return {"error": f"The call failed with {type(error).__name__}."}


def answer(client: openai.OpenAI, pypi: httpx.Client, question: str, **options) -> str:
    messages = [{"role": "user", "content": question}]
    for number in range(1, 9):
        print(f"Round {number}")
        response = client.chat.completions.create(messages=messages, **options)
        if not getattr(response, "choices", None):
            sys.exit("Stopped: the server sent no chat reply. Check --base-url.")
        if response.choices[0].finish_reason == "length":
            sys.exit("Stopped: the reply was cut off.")
        message = response.choices[0].message.model_dump(exclude_none=True)
        messages.append(message)
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            print("  reasoning:", reasoning)
        if not message.get("tool_calls"):
            return message.get("content") or sys.exit("Stopped: the reply was empty.")
        for call in message["tool_calls"]:
            function, call_id = call["function"], call["id"]
            print("  call:", function["name"], function.get("arguments"))
            text = json.dumps(run_call(pypi, function), ensure_ascii=False)
            print("  result:", text)
            messages.append({"role": "tool", "tool_call_id": call_id, "content": text})
    sys.exit("Stopped: no answer after 8 rounds.")


def thinking(model: str, on: bool) -> dict:
    """Each provider has its own switch, and some refuse another's."""
    if re.match(r"gpt-([34]|5\.[4-9]|6)", model):
        if on:
            print(f"Thinking stays off: with tools, {model} can't think on this API.")
        return {} if re.match("gpt-[34]", model) else {"reasoning_effort": "none"}
    if ":" in model:  # an Ollama tag, such as qwen3:8b
        return {"reasoning_effort": "low" if on else "none"}
    if model.startswith(("practice", "deepseek")):
        return {"extra_body": {"thinking": {"type": "enabled" if on else "disabled"}}}
    return {"reasoning_effort": "low"} if on else {}


def real_index() -> str:
    try:  # JupyterLab knows its address
        from jupyterlab.extensions.pypi import PyPIExtensionManager
    except ImportError:
        sys.exit("Give --pypi-url: the address of PyPI's JSON API, ending in /pypi.")
    return PyPIExtensionManager.base_url.default_value


def is_remote(url: str) -> bool:
    """A proxy that the environment names is for other machines only."""
    return urlsplit(url).hostname not in ("127.0.0.1", "localhost", "::1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("--think", action="store_true", help="turn thinking on")
    parser.add_argument("--base-url", default=os.getenv("TOOLCOURSE_BASE_URL"))
    parser.add_argument("--model", default=os.getenv("TOOLCOURSE_MODEL") or "practice")
    parser.add_argument("--pypi-url", help="what comes before /NAME/json")
    args = parser.parse_args()
    url = args.base_url or "http://127.0.0.1:8765/v1"
    index = args.pypi_url or os.getenv("TOOLCOURSE_PYPI_URL")
    if not index:
        index = urljoin(url, "/pypi") if args.model == "practice" else real_index()
    key = os.getenv("TOOLCOURSE_API_KEY", "").strip()
    http = openai.DefaultHttpxClient(trust_env=is_remote(url))
    client = openai.OpenAI(api_key=key or "none", base_url=url, http_client=http)
    pypi = httpx.Client(base_url=index, trust_env=is_remote(index))
    options = {"model": args.model, "tools": TOOLS, **thinking(args.model, args.think)}
    sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print("Answer:", answer(client, pypi, args.question, **options))
    except openai.APIConnectionError:
        sys.exit(f"No answer at {url}. Run `toolcourse serve`, or give --base-url.")
    except openai.AuthenticationError, openai.PermissionDeniedError:
        sys.exit("The provider refused the key. Set TOOLCOURSE_API_KEY to a valid one.")
    except openai.APIError as error:  # its text may quote the key
        text = error.message.replace(key, "[key]") if key else error.message
        sys.exit(f"The provider refused the request. {text}")


if __name__ == "__main__":
    main()

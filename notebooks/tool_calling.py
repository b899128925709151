"""Ask a model about Python packages, and print each step of the tool loop.

With no options it talks to `toolcourse serve`. A provider's key is read from TOOLCOURSE_API_KEY.
"""

import argparse
import json
import os
import re
import sys

import httpx
import jsonschema
import openai

PACKAGE = {"type": "string", "description": "The package's name, for example 'numpy'."}
SCHEMA = {"type": "object", "properties": {"package": PACKAGE}, "required": ["package"], "additionalProperties": False}
ABOUT = "Look up a Python package on PyPI: its latest version, its summary and the Python it requires."
TOOLS = [{"type": "function", "function": {"name": "get_pypi_info", "description": ABOUT, "parameters": SCHEMA}}]


def get_pypi_info(pypi: httpx.Client, package: str) -> dict:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", package):
        return {"error": f"{package!r} is not a valid package name."}
    response = pypi.get(f"/{package}/json", follow_redirects=True)
    if response.status_code == 404:
        error = f"No package named {package!r} was found on this index."
        note = response.headers.get("x-sample-note", "")  # only the sample sends one
        return {"error": f"{error} {note}".strip()}
    response.raise_for_status()
    info = response.json()["info"]
    return {key: info[key] for key in ("name", "version", "summary", "requires_python")}


def run_call(pypi: httpx.Client, name: str, text: str) -> dict:
    if name != "get_pypi_info":
        return {"error": "There is no such tool. The only tool is get_pypi_info."}
    try:
        arguments = json.loads(text)
        errors = jsonschema.Draft202012Validator(SCHEMA).iter_errors(arguments)
        faults = [f"{error.json_path}: {error.message}" for error in errors]
        return {"error": "; ".join(faults)} if faults else get_pypi_info(pypi, **arguments)
    except Exception as error:  # its text could hold a secret
        return {"error": f"The call failed with {type(error).__name__}."}


def answer(client: openai.OpenAI, pypi: httpx.Client, question: str, **request) -> str:
    messages = [{"role": "user", "content": question}]
    for number in range(1, 9):
        print(f"Round {number}")
        choice = client.chat.completions.create(messages=messages, tools=TOOLS, **request).choices[0]
        if choice.finish_reason == "length":
            sys.exit("Stopped: the reply was cut off.")
        messages.append(message := choice.message.model_dump(exclude_none=True))
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            print("  reasoning:", reasoning)
        if not choice.message.tool_calls:
            return choice.message.content or sys.exit("Stopped: the reply was empty.")
        for call in choice.message.tool_calls:
            result = json.dumps(run_call(pypi, call.function.name, call.function.arguments), ensure_ascii=False)
            print(f"  call: {call.function.name} {call.function.arguments}\n  result: {result}")
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    sys.exit("Stopped: no answer after 8 rounds.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("--think", action="store_true", help="turn thinking on")
    parser.add_argument("--base-url", default=os.getenv("TOOLCOURSE_BASE_URL") or "http://127.0.0.1:8765/v1")
    parser.add_argument("--model", default=os.getenv("TOOLCOURSE_MODEL") or "practice")
    parser.add_argument("--pypi-url", default=os.getenv("TOOLCOURSE_PYPI_URL"), help="what comes before /NAME/json")
    args = parser.parse_args()
    if not args.pypi_url and args.model == "practice":
        args.pypi_url = httpx.URL(args.base_url).join("/pypi")
    elif not args.pypi_url:  # JupyterLab knows the real index's address
        from jupyterlab.extensions.pypi import PyPIExtensionManager

        args.pypi_url = PyPIExtensionManager.base_url.default_value
    switch = {"reasoning_effort": "high"} if args.think else {}
    if args.model.startswith(("practice", "deepseek")):  # others refuse this field
        switch = {"extra_body": {"thinking": {"type": "enabled" if args.think else "disabled"}}}
    os.environ["no_proxy"] = "127.0.0.1,localhost," + os.getenv("no_proxy", os.getenv("NO_PROXY", ""))  # noqa: SIM112
    sys.stdout.reconfigure(errors="backslashreplace")
    client = openai.OpenAI(api_key=os.getenv("TOOLCOURSE_API_KEY") or "none", base_url=args.base_url)
    try:
        print(
            "Answer:", answer(client, httpx.Client(base_url=args.pypi_url), args.question, model=args.model, **switch)
        )
    except openai.APIConnectionError:
        sys.exit(f"Nothing answers at {args.base_url}. Start `toolcourse serve`, or give --base-url.")
    except openai.AuthenticationError:
        sys.exit("The provider refused the key. Set TOOLCOURSE_API_KEY to a valid one.")
    except openai.APIError as error:
        sys.exit(f"The provider refused the request. {error.message}")

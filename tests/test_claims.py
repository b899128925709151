"""Requests that the lessons show or advise, sent to a server with the rules of the provider that they name."""

import json
import re

import pytest
from support import LESSONS, ROOT, run_in_process

from toolcourse import diagnose
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.connection.presets import PRESETS
from toolcourse.examples import PYPI_TOOL
from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import Request, local_openai, mounted

QUESTION = user("What is the latest version of httpx?")
NAMED = {"type": "function", "function": {"name": "get_pypi_info"}}
ALLOWED = {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [NAMED]}}
ON, OFF = ({"thinking": {"type": kind}} for kind in ("enabled", "disabled"))
SHAPE = {"type": "json_schema", "json_schema": {"name": "answer", "schema": {"type": "object"}}}
BROKEN = {"id": "a", "type": "function", "function": {"name": "f", "arguments": '{"x": '}}
WITH_BROKEN = {"messages": [QUESTION, {"role": "assistant", "tool_calls": [BROKEN]}, result("a")]}
THOUGHT = {"role": "assistant", "content": "Hello.", "reasoning_content": "Hm."}


def request_for(provider, fields):
    model = PRESETS[provider].model if provider in PRESETS else "any"
    return {"model": model, "messages": [QUESTION], "tools": [PYPI_TOOL]} | fields


def send(provider, body):
    return practice_app(provider)(Request("POST", "/v1/chat/completions", body))


def strict_tool(**keywords):
    schema = PYPI_TOOL["function"]["parameters"] | {"properties": {"package": keywords}}
    return {"tools": [{"type": "function", "function": PYPI_TOOL["function"] | {"parameters": schema, "strict": True}}]}


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openai", {"parallel_tool_calls": False}),
        ("openai", {"reasoning_effort": "none"}),
        ("deepseek", ON),
        *[(provider, {"reasoning_effort": "low"}) for provider in ("ollama", "groq")],
        *[(p, strict_tool(anyOf=[{"type": "string"}, {"type": "null"}])) for p in ("openai", "deepseek")],
        *[("openai", {"tool_choice": choice}) for choice in ("auto", "none", "required", NAMED, ALLOWED)],
        *[("deepseek", OFF | {"tool_choice": choice}) for choice in ("auto", "none", "required", NAMED)],
        ("ollama", {"messages": [QUESTION, result("a")]}),
        ("ollama", {"messages": [QUESTION, asking("a"), result("a")], "reasoning_effort": "low"}),
    ],
)
def test_what_a_lesson_says_works(provider, fields):
    assert send(provider, request_for(provider, fields)).status == 200


@pytest.mark.parametrize(
    ("provider", "fields", "says"),
    [
        ("openai", {"reasoning_effort": "low"}, "Function tools with reasoning_effort are not supported"),
        *[(provider, ON, "thinking") for provider in ("openai", "groq", "gemini")],
        ("mistral", {"messages": [user("Hello."), THOUGHT, QUESTION]}, "reasoning_content"),
        *[(provider, WITH_BROKEN, "arguments") for provider in ("ollama", "llamacpp")],
        ("deepseek", strict_tool(type="string", minLength=1), "minLength"),
        ("deepseek", ON | {"tool_choice": NAMED}, "Thinking mode does not support this tool_choice"),
        ("deepseek", {"tools": None, "response_format": SHAPE}, "json_schema"),
    ],
)
def test_what_a_lesson_says_is_refused(provider, fields, says):
    response = send(provider, request_for(provider, fields))
    assert response.status >= 400 and says in response.body["error"]["message"]


@pytest.mark.parametrize(
    ("provider", "shape"), [("openai", SHAPE), ("ollama", SHAPE), ("deepseek", {"type": "json_object"})]
)
def test_lesson_12s_request_for_json_breaks_no_rule(provider, shape):
    """The stand-in writes no JSON, so the rules are asked directly."""
    call = asking("a") | ({"reasoning_content": ""} if provider == "deepseek" else {})
    request = request_for(provider, {"messages": [QUESTION, call, result("a")], "response_format": shape})
    del request["tools"]
    assert not diagnose(request, provider)


def test_lesson_10s_chat_requests_suit_deepseek():
    wire = run_in_process(LESSONS[10])["wire"]["Chat Completions"]
    for moment in ("Request 1", "Request 2"):
        assert send("deepseek", wire[moment] | {"model": PRESETS["deepseek"].model}).status == 200


@pytest.mark.parametrize("provider", ["openai", "deepseek", "ollama"])
def test_the_cheat_sheets_loop(provider):
    (source,) = re.findall("```python(.*?)```", (ROOT / "notebooks/cheat_sheet.md").read_text(encoding="utf-8"), re.S)
    messages = [user("What is the weather in Paris?")]
    names = {"json": json, "model": PRESETS[provider].model, "messages": messages, "max_rounds": 3}
    with mounted(practice_app(provider)) as url, local_openai(url) as client:
        exec(source, names | {"client": client, "check_and_run": lambda name, arguments: {"sky": "rain"}})
    assert "rain" in messages[-1]["content"] and messages[-1]["role"] == "assistant"

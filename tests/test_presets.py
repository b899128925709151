"""Every notebook that uses the chosen provider, through each hosted preset, on a server with that provider's rules."""

import re
from dataclasses import replace

import httpx
import pytest
from support import LESSONS, ROOT, SOLUTIONS, run_in_process

from toolcourse import SetupError, connect
from toolcourse.connection.presets import PRESETS
from toolcourse.practice.chat import ONLY_TEXT
from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import Response, mounted

LIVE = [path for path in LESSONS + SOLUTIONS if "connect()" in path.read_text(encoding="utf-8")]
MODELS = [("deepseek", ""), ("openai", ""), ("openai", "gpt-6-luna"), ("openai", "gpt-4o-mini")]


@pytest.fixture
def pretend(monkeypatch, clean_settings, short_gauntlet):
    """Point a preset at a local app, and return what the app is sent."""
    from contextlib import ExitStack

    with ExitStack() as stack:

        def start(provider, model="", app=None):
            seen, app = [], app or practice_app(provider)

            def watch(request):
                response = app(request)
                seen.append((request, response))
                return response

            preset = PRESETS[provider]
            url = stack.enter_context(mounted(watch)) + httpx.URL(preset.base_url).path.rstrip("/")
            monkeypatch.setitem(PRESETS, provider, replace(preset, base_url=url))
            key = {preset.key_variable: "sk-test-12345"}
            clean_settings(TOOLCOURSE_PROVIDER=provider, TOOLCOURSE_MODEL=model, TOOLCOURSE_DATA="sample", **key)
            return seen

        yield start


@pytest.mark.parametrize(("provider", "model"), MODELS)
@pytest.mark.slow
def test_no_lesson_is_refused(pretend, provider, model):
    seen = pretend(provider, model)
    for paths, page in ((LESSONS, LESSONS[0]), (SOLUTIONS, ROOT / "docs" / "models.md")):
        for path in paths:
            if path in LIVE:
                run_in_process(path)
        stated = re.search(r"about (\d+) (short )?requests", page.read_text(encoding="utf-8"))[1]
        assert sum(request.method == "POST" for request, _ in seen) == pytest.approx(int(stated), rel=0.1)
    refused = [response.body["error"]["message"] for _, response in seen if response.status != 200]
    refused = [text for text in refused if text != ONLY_TEXT]  # lesson 14 asks for JSON, which a real model can write
    # Exercise 05 sends the hand-built message on purpose.
    assert len(refused) == (provider == "deepseek")
    assert all("reasoning_content" in message for message in refused)
    with_tools = [request for request, _ in seen if request.body and request.body.get("tools")]
    assert {request.body["model"] for request in with_tools} == {model or PRESETS[provider].model}
    strict = [request.path for request in with_tools if request.body["tools"][0]["function"].get("strict")]
    assert strict == ["/beta/chat/completions" if provider == "deepseek" else "/v1/chat/completions"]


def test_deepseek_thinks_unless_told_not_to(pretend):
    pretend("deepseek")
    course = connect()

    def reply(**switch):
        messages = [{"role": "user", "content": "Hi"}]
        return course.client.chat.completions.create(model=course.model, messages=messages, **switch).choices[0].message

    assert "reasoning_content" in reply().to_dict()
    assert "reasoning_content" not in reply(**course.thinking(False)).to_dict()


def test_a_model_that_needs_the_responses_api_is_named(pretend):
    pretend("openai", "gpt-6.1-sol")
    with pytest.raises(SetupError, match="only through the Responses API"):
        connect()


@pytest.mark.parametrize(
    "message",
    [
        {"content": ""},
        {"content": "I would rather not."},
        {"tool_calls": [{"id": "a", "type": "function", "function": {"name": "nothing", "arguments": '{"x": '}}]},
        {
            "tool_calls": [
                {"id": i, "type": "function", "function": {"name": "get_pypi_info", "arguments": "{}"}} for i in "abc"
            ]
        },
    ],
    ids=["empty", "never calls", "broken call for ever", "three bad calls for ever"],
)
@pytest.mark.slow
def test_no_cell_assumes_that_the_model_behaves(pretend, message):
    from toolcourse.practice.script import play

    def app(request):
        return play(request.body, message) if request.body else Response(200, {"data": [{"id": "deepseek-flash"}]})

    seen = pretend("deepseek", app=app)
    for path in LIVE:
        run_in_process(path)
    assert len(seen) > len(LIVE)

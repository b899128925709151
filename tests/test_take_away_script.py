"""notebooks/tool_calling.py, run as a learner runs it, against servers on this machine."""

import os
import re
import runpy
import shlex
import subprocess
import sys

import pytest
from support import LESSONS, ROOT, serving

from toolcourse import tool_call
from toolcourse.commands import notebooks
from toolcourse.connection.presets import PRESETS
from toolcourse.practice.provider import practice_app
from toolcourse.practice.script import play
from toolcourse.practice.server import Response, mount, refusal

SCRIPT = ROOT / "notebooks" / "tool_calling.py"
TWO = "What are the latest versions of httpx and rich?"


def python(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TOOLCOURSE")}
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment | variables, cwd=ROOT, timeout=120)


def addresses(app):
    return ["--base-url", mount(app) + "/v1", "--pypi-url", mount(practice_app()) + "/pypi"]


def ask(app, *options, question=TWO, **variables):
    return python(SCRIPT, question, *addresses(app), *options, **variables)


@pytest.fixture
def ask_here(monkeypatch, capsys, clean_settings):
    """Run the script in this process, which saves its imports. Returns what it printed."""

    def run(app, *options, question=TWO):
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), question, *addresses(app), *options])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_lesson_06s_command():
    text = "\n".join(cell.source for cell in notebooks.read(LESSONS[6]).cells)
    (command,) = re.findall("^python (.*)", text, re.M)
    with serving() as url:
        done = python(*shlex.split(command), TOOLCOURSE_BASE_URL=f"{url}/v1")
    assert "reasoning:" in done.stdout and "Round 2" in done.stdout and "0.29.0" in done.stdout.split("Answer:")[1]


ON, OFF = ({"thinking": {"type": kind}} for kind in ("enabled", "disabled"))
LOW, NONE = ({"reasoning_effort": effort} for effort in ("low", "none"))


@pytest.mark.parametrize("think", [False, True])
@pytest.mark.parametrize(
    ("rules", "model", "off", "on"),
    [
        ("deepseek", PRESETS["deepseek"].model, OFF, ON),
        ("ollama", PRESETS["ollama"].model, NONE, LOW),
        ("openai", PRESETS["openai"].model, NONE, NONE),
        ("openai", "gpt-5.6-luna", NONE, NONE),
        ("openai", "gpt-4o-mini", {}, {}),
    ],
)
def test_each_provider_gets_a_switch_that_it_accepts(ask_here, rules, model, off, on, think):
    sent = []

    def app(request):
        sent.append(request.body)
        return practice_app(rules)(request)

    said = ask_here(app, "--model", model, *["--think"] * think)
    assert said.count("  call: ") == said.count("  result: ") == 2 and "Answer: [stand-in]" in said
    switches = [{key: body[key] for key in body.keys() - {"model", "messages", "tools"}} for body in sent]
    assert switches == [on if think else off] * 2
    assert ("Thinking stays off" in said) == (think and on == off)


def test_broken_arguments_do_not_spoil_the_history_for_ollama(ask_here):
    def app(request):
        if len(request.body["messages"]) == 1:
            return play(request.body, {"tool_calls": [tool_call("get_pypi_info", '{"package": "ht') | {"id": "a"}]})
        return practice_app("ollama")(request)

    assert "not valid JSON" in ask_here(app)


def test_the_samples_note_reaches_the_answer(ask_here):
    said = ask_here(practice_app(), question="What is the latest version of torch?")
    assert "small offline sample" in said.partition("Answer:")[2]


@pytest.mark.parametrize("status", [200, 400, 401, 403])
def test_a_quoted_key_is_not_printed(status):
    done = ask(lambda _: Response(status, refusal(400, "The key k-42 is odd.").body), TOOLCOURSE_API_KEY="k-42\n")
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert "k-42" not in done.stdout + done.stderr


def test_a_proxy_is_not_used_for_this_machine():
    proxy = mount(lambda _: refusal(400, "This went through the proxy."))
    assert "0.29.0" in ask(practice_app(), http_proxy=proxy, no_proxy="", NO_PROXY="").stdout


def test_without_jupyterlab_it_says_what_to_pass(tmp_path):
    (tmp_path / "jupyterlab.py").write_text("raise ImportError")
    options = ["--model", "any", "--base-url", mount(practice_app()) + "/v1"]
    done = python(SCRIPT, TWO, *options, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1 and "--pypi-url" in done.stderr
    assert ask(practice_app(), "--model", "any", PYTHONPATH=str(tmp_path)).returncode == 0


def test_it_stands_alone_and_fits_the_screen():
    source = SCRIPT.read_text(encoding="utf-8")
    assert not re.search("(import|from) toolcourse", source)
    assert max(map(len, source.splitlines())) <= 88

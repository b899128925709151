"""The provider `local`, with the real llama.cpp and a toy file."""

import asyncio
import io
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import httpx
import openai
import psutil
import pytest
from toy_model import write_toy

from toolcourse import SetupError, arun, connect
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.commands.setup import setup
from toolcourse.connection.local import launcher
from toolcourse.connection.local.server import REPLY_TOKENS
from toolcourse.errors import explanation
from toolcourse.examples import PYPI_TOOL

pytest.importorskip("xllamacpp", reason="the test requirements have it on Linux only")


@pytest.fixture
def toy(clean_settings, tmp_path):
    """Settings that name a toy. `.servers()` lists the processes that run one for this test."""

    def servers():
        everyone = psutil.process_iter(["cmdline"])
        return [one for one in everyone if str(folder) in (one.info["cmdline"] or [])]

    def choose(model="toy.gguf", **more):
        names = {"PROVIDER": "local", "MODEL": model, "DATA": "sample", "CACHE": "cache", **more}
        clean_settings(**{f"TOOLCOURSE_{name}": value for name, value in names.items()})

    folder = launcher.state_folder(tmp_path / "cache")
    choose()
    yield SimpleNamespace(path=write_toy(tmp_path / "toy.gguf"), folder=folder, servers=servers, choose=choose)
    for server in servers():
        server.kill()


def say(course, text="Hello.", **options):
    options = {"max_tokens": 3} | options
    return course.client.chat.completions.create(model=course.model, messages=[user(text)], **options).choices[0]


def counter(course, name):
    return int(re.search(rf"^llamacpp:{name} (\d+)", course.client.get("/metrics", cast_to=str), re.MULTILINE)[1])


def gone(process):
    with suppress(psutil.NoSuchProcess):
        process.wait(timeout=60)


def test_it_answers_only_on_loopback_with_its_key_and_to_no_web_page(toy, capsys):
    course = connect()
    assert say(course).message.content == "aaa"
    assert "toy (local), a live model" in capsys.readouterr().out
    (server,) = toy.servers()
    assert {one.laddr.ip for one in server.net_connections() if one.status == "LISTEN"} == {"127.0.0.1"}
    with httpx.Client(base_url=str(course.client.base_url), trust_env=False) as stranger:
        for path in ("/v1/chat/completions", "/completion", "/apply-template"):
            assert stranger.post(path, json={}).status_code == 401
        asked = stranger.options("/v1/chat/completions", headers={"Origin": "http://page.test"})
        assert not asked.headers.get("access-control-allow-origin")
    assert (toy.folder / "server.json").stat().st_mode & 0o077 == 0
    assert course.client.api_key not in " ".join(server.cmdline()) + (toy.folder / "server.log").read_text()


def test_a_runaway_reply_is_cut(toy):
    choice = say(connect(), max_tokens=openai.omit)
    assert (choice.finish_reason, len(choice.message.content)) == ("length", REPLY_TOKENS)


def test_the_model_is_shown_its_tools_its_calls_and_a_late_system_message(toy):
    course = connect()
    late = {"role": "system", "content": "Be brief."}
    messages = [user("Hi."), asking("a") | {"reasoning_content": "Pondering."}, result("a"), late]

    def prompt(**switch):
        body = {"messages": messages, "tools": [PYPI_TOOL], **switch.get("extra_body", {})}
        return course.client.post("/apply-template", body=body, cast_to=object)["prompt"]

    name = messages[1]["tool_calls"][0]["function"]["name"]
    for piece in ("Look up a Python package", f'<tool_call>\n{{"name": "{name}", "arguments": {{', "<tool_response>"):
        assert piece in prompt()
    assert "[user]\nBe brief." in prompt()
    assert prompt() == prompt(**course.thinking(False)) and "Pondering." not in prompt()
    assert "Pondering." in prompt(**course.thinking(True))
    assert course.features == ("thinking", "strict", "raw_text")


def test_kernels_that_start_at_once_share_one_process_which_outlives_them(toy):
    code = "from toolcourse import connect; print(connect().client.base_url)"
    kernels = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) for _ in range(3)]
    addresses = {kernel.communicate()[0].split()[-1] for kernel in kernels}
    assert addresses == {str(connect().client.base_url)} and len(toy.servers()) == 1


def test_a_killed_process_is_started_again_by_the_next_request(toy):
    course = connect()
    (first,) = toy.servers()
    first.kill()
    gone(first)
    assert say(course).message.content == "aaa"
    (second,) = toy.servers()
    second.kill()
    gone(second)
    toy.path.unlink()
    with pytest.raises(SetupError, match="There is no file .*toy.gguf"):
        say(course)


def test_the_async_client_starts_it_again_too(toy):
    course = connect()
    (first,) = toy.servers()
    first.kill()
    gone(first)
    ran = asyncio.run(arun(course.async_client, course.model, [user("Hi.")], [], stream=True, max_tokens=3))
    assert ran.stop == "cut_off" and len(toy.servers()) == 1


def test_an_abandoned_request_is_dropped(toy):
    write_toy(toy.path, layers=100)  # so that a long reply takes long
    course = connect()
    impatient = SimpleNamespace(client=course.client.with_options(timeout=0.2, max_retries=0), model="toy")
    with pytest.raises(openai.APITimeoutError):
        say(impatient, max_tokens=8000)
    while counter(course, "requests_processing"):
        time.sleep(1.5)  # to ask more often would keep it from noticing
    assert counter(course, "n_decode_total") < 8000


def test_a_stream_that_is_left_open_does_not_hold_up_the_next_request(toy):
    write_toy(toy.path, layers=100)
    course = connect()
    with course.client.chat.completions.create(model="toy", messages=[user("Hi.")], stream=True, max_tokens=7000):
        assert say(course).message.content == "aaa"
        assert counter(course, "requests_processing") == 1


def test_it_ends_when_idle_and_a_recording_goes_on_afterwards(toy, monkeypatch, tmp_path):
    monkeypatch.setattr(launcher, "IDLE_SECONDS", 1)
    toy.choose(RECORD_TO="made.json")
    course = connect()
    for server in toy.servers():
        gone(server)
    assert not (toy.folder / "server.json").exists()
    assert say(course).message.content == "aaa"
    assert str(tmp_path) not in (tmp_path / "made.json").read_text()
    toy.choose(PROVIDER="replay", RECORDING="made.json")
    assert say(connect()).message.content == "aaa"


def test_another_model_takes_the_place_of_the_first(toy, tmp_path):
    first = connect()
    write_toy(tmp_path / "with a space.gguf")
    toy.choose("with a space.gguf")
    assert connect().model == "with a space" and len(toy.servers()) == 1
    assert first.client.models.list().data[0].id == "toy"


def test_a_copy_of_the_client_for_another_address_is_left_alone(toy):
    practice = connect("practice")
    elsewhere = connect().client.with_options(base_url=practice.client.base_url, api_key="other")
    assert "[stand-in]" in say(SimpleNamespace(client=elsewhere, model="practice"), max_tokens=500).message.content


def test_what_llama_cpp_refuses_is_explained(toy):
    course, broken = connect(), asking("a")
    broken["tool_calls"][0]["function"]["arguments"] = '{"x'
    for messages, says in (([user("x" * 9000)], "Trim the history"), ([user("Hi."), broken, result("a")], "not JSON")):
        with pytest.raises(openai.APIError) as caught:
            course.client.with_options(max_retries=0).chat.completions.create(model="toy", messages=messages)
        assert says in explanation(caught.value)


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "could not be loaded"),
        (lambda path: path.write_text("<html>"), "not a GGUF file"),
        (lambda path: path.write_text(""), "not a GGUF file"),
        (lambda path: write_toy(path, "llama"), "can't call tools"),
        (lambda path: path.unlink(), "There is no file"),
    ],
)
def test_a_file_that_will_not_do_gets_one_message(toy, spoil, says):
    spoil(toy.path)
    with pytest.raises(SetupError, match=says):
        connect()


def test_too_little_memory_gets_one_message_and_starts_nothing(toy, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**9, available=10**9))
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(free=0))
    with pytest.raises(SetupError, match="needs about 1.4 GB of memory, and this computer has 1.0 GB"):
        connect()
    assert not toy.servers()


def test_connect_downloads_nothing(toy, tmp_path):
    toy.choose("")
    with pytest.raises(SetupError, match="SmolLM3-Q4_K_M is not on this computer. Run `toolcourse setup`"):
        connect()
    assert not (tmp_path / "cache").exists()


def test_setup_takes_a_path_as_a_file_manager_writes_it(toy, tmp_path, monkeypatch, capsys):
    toy.choose(PROVIDER="ollama", MODEL="qwen3:8b", DATA="")
    monkeypatch.setattr("sys.stdin", io.StringIO(f'local\n"{os.path.relpath(toy.path)}"\nsample\n'))
    setup(tmp_path)
    assert "answered without the tool" in capsys.readouterr().out
    course = connect()
    assert (course.model, course.data) == ("toy", "sample")

    for answers in ("practice\n", "local\n\n\n"):  # there and back, with Enter for each default
        monkeypatch.setattr("sys.stdin", io.StringIO(answers))
        setup(tmp_path)
    course = connect()
    assert (course.model, course.data) == ("toy", "sample")
    assert "# TOOLCOURSE_MODEL" in (tmp_path / ".env").read_text()  # Ollama's

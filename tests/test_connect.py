import io
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import openai
import pytest
from support import QUESTION

from toolcourse import SetupError, connect, run
from toolcourse.commands.setup import setup
from toolcourse.connection import live
from toolcourse.connection.settings import Settings, load_settings
from toolcourse.examples import PYPI_TOOL, pypi_lookup, run_loop
from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import Response, mounted, refusal

KEY = "sk-secret-0123456789"


def custom(url, **more):
    base = {"TOOLCOURSE_PROVIDER": "custom", "TOOLCOURSE_BASE_URL": f"{url}/v1", "TOOLCOURSE_MODEL": "practice"}
    return base | {"TOOLCOURSE_DATA": "sample"} | more


@contextmanager
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_a_key_alone_never_switches_a_provider_on(clean_settings, capsys):
    clean_settings(OPENAI_API_KEY=KEY, DEEPSEEK_API_KEY=KEY)
    assert connect().provider == "practice"
    assert "stand-in" in capsys.readouterr().out


def test_practice_and_offline_ignore_every_setting(clean_settings, monkeypatch):
    clean_settings(TOOLCOURSE_PROVIDER="nonsense", TOOLCOURSE_DATA="live")
    assert connect("practice").data == "sample"
    monkeypatch.setenv("TOOLCOURSE_OFFLINE", "1")
    assert connect().provider == connect("deepseek").provider == "practice"


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"TOOLCOURSE_PROVIDER": "deepseek"}, "DEEPSEEK_API_KEY=..."),
        ({"TOOLCOURSE_PROVIDER": "opnai"}, "no provider called 'opnai'"),
        ({"TOOLCOURSE_PROVDER": "ollama"}, "not a setting"),
        ({"TOOLCOURSE_PROVIDER": "custom"}, "TOOLCOURSE_BASE_URL"),
        ({"TOOLCOURSE_DATA": "real"}, "sample or live"),
        ({"TOOLCOURSE_PROVIDER": "replay"}, "TOOLCOURSE_RECORDING"),
        ({"TOOLCOURSE_PROVIDER": "replay", "TOOLCOURSE_RECORDING": "gone.json"}, "gone.json"),
        ({"TOOLCOURSE_PROVIDER": "openai", "OPENAI_API_KEY": f"“{KEY}”"}, "unusual character"),
        (custom(f"http://me:{KEY}@127.0.0.1"), "no password"),
    ],
)
def test_a_bad_setting_gets_one_message(clean_settings, values, says):
    clean_settings(**values)
    with pytest.raises(SetupError) as caught:
        connect()
    (shown,) = caught.value._render_traceback_()
    assert says in shown and KEY not in shown


@pytest.mark.parametrize(
    ("status", "says"), [(401, "refused the key"), (404, "retired"), (400, "retired"), (402, "credit")]
)
def test_a_refusal_is_explained_without_the_key(clean_settings, status, says):
    def app(request):
        return (
            Response(200, {"data": []}) if status != 401 and request.method == "GET" else refusal(status, f"Bad {KEY}")
        )

    with mounted(app) as url:
        clean_settings(**custom(url, TOOLCOURSE_API_KEY=KEY))
        with pytest.raises(SetupError, match=says) as caught:
            connect()
    assert KEY not in str(caught.value) and caught.value.__suppress_context__


def test_ollama_stopped_or_without_the_model_or_without_thinking(clean_settings):
    def use(url):
        clean_settings(TOOLCOURSE_PROVIDER="ollama", TOOLCOURSE_BASE_URL=f"{url}/v1", TOOLCOURSE_DATA="sample")
        return connect()

    with closed_port() as url, pytest.raises(SetupError, match="ollama serve"):
        use(url)
    with mounted(lambda _: Response(404, {"error": "no"})) as url, pytest.raises(SetupError, match="ollama pull"):
        use(url)
    with mounted(lambda _: Response(200, {"capabilities": ["tools"]})) as url:
        course = use(url)
    assert not course.supports("thinking") and course.thinking(True) == course.thinking(False)
    assert course.with_feature("thinking").provider == "practice"


def test_openai_secrets_go_nowhere_else(clean_settings, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {KEY}\nAuthorization: Bearer {KEY}")
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            seen.append(str(self.headers))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(b'{"data": [{"id": "practice"}]}')

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        clean_settings(**custom(f"http://127.0.0.1:{server.server_port}", TOOLCOURSE_API_KEY="mine"))
        run(connect().client, "practice", QUESTION, [])
        server.shutdown()
    assert len(seen) == 2
    assert all("Bearer mine" in headers and KEY not in headers for headers in seen)


def test_a_hosted_key_cannot_be_redirected(clean_settings):
    clean_settings(TOOLCOURSE_PROVIDER="deepseek", DEEPSEEK_API_KEY=KEY, TOOLCOURSE_BASE_URL="http://127.0.0.1:1")
    assert load_settings().base_url == "https://api.deepseek.com"
    assert KEY not in repr(load_settings())


def test_a_proxy_does_not_capture_this_machine(clean_settings, monkeypatch):
    with closed_port() as proxy, mounted(practice_app()) as url:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy)
        for values in ({}, custom(url)):  # also shows that a second connect() picks up a change
            clean_settings(**values)
            course = connect()
            assert course.provider == values.get("TOOLCOURSE_PROVIDER", "practice")
            assert run(course.client, course.model, QUESTION, []).stop == "answered"
            assert course.pypi.get("/six/json").status_code == 200


def test_env_files_as_people_save_them(clean_settings, tmp_path):
    text = "\ufeff# mine\r\nsome shell line\r\nexport toolcourse_provider = 'Ollama'  # local\r\n"
    (tmp_path / ".env").write_bytes(text.encode())
    assert load_settings().provider == "ollama"
    for encoding in ("utf-16", "utf-16-le"):
        (tmp_path / ".env").write_bytes("TOOLCOURSE_PROVIDER=ollama\n".encode(encoding))
        with pytest.raises(SetupError, match="UTF-8"):
            load_settings()


def test_the_live_index_has_the_path_that_the_samples_have():
    assert live.live_pypi(Settings()).base_url.path == "/pypi/"


def test_setup_saves_only_what_worked(clean_settings, tmp_path, monkeypatch, capsys):
    (tmp_path / "notebooks").mkdir()
    clean_settings(OTHER="kept")
    with closed_port() as url, pytest.raises(SetupError, match="Nothing was saved"):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"custom\n{url}/v1\npractice\n{KEY}\n"))
        setup()
    assert (tmp_path / ".env").read_text() == "OTHER=kept\n"
    with mounted(practice_app()) as url:
        monkeypatch.setattr("sys.stdin", io.StringIO(f"custom\n{url}/v1\npractice\n{KEY}\n"))
        setup()
    assert load_settings().key == KEY and "OTHER=kept" in (tmp_path / ".env").read_text()
    assert KEY not in capsys.readouterr().out


def test_record_then_replay_with_the_provider_gone(clean_settings, tmp_path, capsys):
    def lesson(question="What is the latest version of Flask?"):
        course, messages = connect(), [{"role": "user", "content": question}]
        run_loop(course.client, course.model, messages, [PYPI_TOOL], {"get_pypi_info": pypi_lookup(course.pypi)})
        stream = course.client.chat.completions.create(model=course.model, messages=QUESTION, stream=True)
        renamed = course.github.get("/repos/kennethreitz/requests", follow_redirects=True).json()
        return messages, [chunk.to_dict() for chunk in stream], renamed["full_name"]

    with mounted(practice_app()) as url:
        clean_settings(**custom(url, TOOLCOURSE_API_KEY=KEY, TOOLCOURSE_RECORD_TO="class.json"))
        original = lesson()
    saved = (tmp_path / "class.json").read_text()
    assert json.loads(saved)["format"] == 1 and KEY not in saved and "127.0.0.1" not in saved

    clean_settings(TOOLCOURSE_PROVIDER="replay", TOOLCOURSE_RECORDING="class.json")
    assert lesson() == original and "requires_python" in original[0][2]["content"]
    assert "a recording of practice (custom), made on 20" in capsys.readouterr().out
    with pytest.raises(openai.BadRequestError, match="isn't in the recording"):
        lesson("What is the latest version of rich?")
    (tmp_path / "class.json").write_text(saved.replace('"format": 1', '"format": 2'))
    with pytest.raises(SetupError, match="format 2"):
        connect()

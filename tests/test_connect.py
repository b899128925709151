import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote

import openai
import pytest
from providers import KEY, closed_port, custom, provider
from support import QUESTION, serving

from toolcourse import SetupError, connect, run
from toolcourse.connection import clients
from toolcourse.connection.settings import Settings, load_settings
from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import Response, mounted, refusal
from toolcourse.practice.stream import as_events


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
    assert clients.live_pypi(Settings()).base_url.path == "/pypi/"


def test_offline_in_the_file_counts(clean_settings, monkeypatch):
    with provider() as url:
        clean_settings(**custom(url, TOOLCOURSE_OFFLINE="1"))
        assert connect().provider == connect("custom").provider == "practice"
        clean_settings(**custom(url, TOOLCOURSE_OFFLINE="false"))
        assert connect().provider == "custom"


def test_the_stand_in_is_never_called_a_live_model(clean_settings):
    with serving() as url:
        for model in ("practice", "gpt-5"):
            clean_settings(**custom(url, TOOLCOURSE_MODEL=model))
            assert connect().label.startswith("the stand-in")
    with provider() as url:
        clean_settings(**custom(url))
        assert connect().label.endswith("a live model")


@pytest.mark.parametrize("content_type", ["text/html", "application/json"])
@pytest.mark.parametrize("name", ["custom", "ollama"])
def test_a_web_page_is_not_a_model(clean_settings, content_type, name):
    with mounted(lambda _: Response(200, b"<html>Sign in</html>", {"content-type": content_type})) as url:
        clean_settings(**custom(url, TOOLCOURSE_PROVIDER=name))
        with pytest.raises(SetupError, match="web page|is not ollama"):
            connect()


@pytest.mark.parametrize("key", ["abc", "a/b+c", KEY])
@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_key_that_is_quoted_back_never_reaches_an_exception(clean_settings, key, status):
    body = json.dumps({"error": {"message": f"Bad key {key}, in abcdef", "param": f"?key={quote(key, safe='')}"}})
    with provider(lambda _: Response(status, body.replace("/", "\\/").encode(), {"x-should-retry": "false"})) as url:
        clean_settings(**custom(url, TOOLCOURSE_API_KEY=key))
        client = connect().client
        for stream in (False, True):
            with pytest.raises(openai.APIStatusError) as caught:
                client.chat.completions.create(model="practice", messages=QUESTION, stream=stream)
            assert caught.value.status_code == status and "Bad key [key], in abcdef" in str(caught.value)
            assert caught.value.response.json()["error"]["param"] == "?key=[key]"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "socks://me:hunter2@127.0.0.1:1"),
        ("https_proxy", "http://me:hunter2@127.0.0.1:port"),
        ("NO_PROXY", "localhost,http://[:hunter2"),
        ("SSL_CERT_FILE", "/no/such/file"),
    ],
)
def test_a_variable_that_httpx_cannot_use_is_named(monkeypatch, name, value):
    for other in [other for other in os.environ if other.lower().endswith("_proxy")]:
        monkeypatch.delenv(other)
    monkeypatch.setenv(name, value)
    remote = Settings("custom", base_url="https://provider.invalid/v1")
    with pytest.raises(SetupError, match=f"(?i){name}") as caught:
        clients.model_client(remote)  # making a client sends nothing
        clients.live_github()
    assert "hunter2" not in str(caught.value)


def test_a_socks_proxy_is_accepted(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    assert clients.live_github().trust_env
    assert clients.model_client(Settings("custom", base_url="https://provider.invalid/v1")).base_url.scheme == "https"


@pytest.mark.parametrize(("model", "off"), [("", {"reasoning_effort": "none"}), ("qwen3:4b", {})])
def test_an_ollama_model_that_always_thinks_is_not_told_to_stop(clean_settings, model, off):
    with mounted(lambda _: Response(200, {"capabilities": ["tools", "thinking"]})) as url:
        clean_settings(**custom(url, TOOLCOURSE_PROVIDER="ollama", TOOLCOURSE_MODEL=model))
        assert connect().thinking(False) == off


def test_a_key_quoted_inside_a_stream_is_hidden_too(clean_settings):
    with provider(lambda _: as_events([{"content": "é"}, {"error": {"message": f"Bad {KEY}"}}], None)) as url:
        clean_settings(**custom(url, TOOLCOURSE_API_KEY=KEY))
        stream = connect().client.chat.completions.create(model="practice", messages=QUESTION, stream=True)
        assert next(stream).choices[0].delta.content == "é"
        with pytest.raises(openai.APIError, match=r"Bad \[key\]"):
            next(stream)


@pytest.mark.parametrize("more", [{}, {"TOOLCOURSE_RECORD_TO": "class.json"}])
def test_a_server_that_does_not_stream_still_gives_chunks_and_an_empty_body_is_an_error(clean_settings, more):
    whole = {"choices": [{"message": {"role": "assistant", "content": "All at once."}, "finish_reason": "stop"}]}
    replies = [Response(200, whole), Response(200, b"", {"content-type": "text/plain"})]
    with provider(lambda _: replies.pop()) as url:
        clean_settings(**custom(url, **more))
        create = connect().client.chat.completions.create
        with pytest.raises(openai.InternalServerError):
            create(model="practice", messages=QUESTION, stream=True)
        chunks = create(model="practice", messages=QUESTION, stream=True)
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "All at once."

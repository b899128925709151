"""Fetching a model, from a hub on loopback."""

import hashlib
import io
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from toolcourse import SetupError
from toolcourse.commands import local_setup
from toolcourse.commands.setup import setup
from toolcourse.connection.local import model_file as names
from toolcourse.connection.local.model_file import OnHub, model_file
from toolcourse.connection.presets import PRESETS

constants = pytest.importorskip("huggingface_hub.constants", reason="the test requirements lack it on Linux on Arm")
CONTENT = b"GGUF" + bytes(range(256)) * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Hub(BaseHTTPRequestHandler):
    """As the real one does, it tells a file's hash and size, and redirects to where the file is stored."""

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in ({"content-length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: self.server.hang_up_after])

    def do_HEAD(self):
        if not self.path.startswith("/maker/"):
            return self.reply(404, {})
        stored = f"http://localhost:{self.server.server_port}/stored"
        about = {"x-repo-commit": "c" * 40, "x-linked-etag": f'"{SHA256}"', "x-linked-size": len(CONTENT)}
        return self.reply(302, about | {"location": stored})

    def do_GET(self):
        if self.path != "/stored":
            return self.do_HEAD()
        start = int(self.headers["range"].removeprefix("bytes=").rstrip("-")) if self.server.resumes else 0
        self.server.starts.append(start)
        return self.reply(206 if self.server.resumes else 200, self.server.headers, self.server.content[start:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, clean_settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        vars(server).update(content=CONTENT, headers={}, hang_up_after=None, resumes=True, starts=[])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
        monkeypatch.setattr(local_setup, "_missing_packages", list)
        yield server
        server.shutdown()


@pytest.fixture
def model(tmp_path):
    return model_file("maker/toy-GGUF/toy.gguf", tmp_path, "cache")


def fetch(model):
    local_setup.fetch(model, lambda _: True)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_download_goes_on_from_where_it_stopped(hub, model, resumes):
    hub.hang_up_after, hub.resumes = 100_000, resumes
    with pytest.raises(SetupError, match="goes on from where it stopped"):
        fetch(model)
    assert not model.path.exists()
    hub.hang_up_after = None
    fetch(model)
    fetch(model)
    assert model.path.read_bytes() == CONTENT
    assert hub.starts == [0, 100_000 if resumes else 0]


@pytest.mark.parametrize("content", [CONTENT[:-1] + b"!", CONTENT + b"more"])
def test_a_wrong_file_is_not_kept(hub, model, content):
    hub.content = content
    with pytest.raises(SetupError, match="SHA-256 is wrong"):
        fetch(model)
    assert not model.path.exists() and not list(model.path.parent.glob("*.part"))


def test_the_default_is_held_to_its_pinned_hash_whatever_the_hub_says(hub, monkeypatch, tmp_path):
    assert model_file(PRESETS["local"].model, tmp_path).hub == names.DEFAULT
    monkeypatch.setattr(names, "DEFAULT", OnHub("maker/toy-GGUF", "toy.gguf", "a" * 40, len(CONTENT), "0" * 64))
    with pytest.raises(SetupError, match="SHA-256 is wrong"):
        fetch(model_file("maker/toy-GGUF/toy.gguf", tmp_path, "cache"))


def test_a_sign_in_page_does_not_cost_what_was_fetched(hub, model):
    hub.hang_up_after = 100_000
    with pytest.raises(SetupError):
        fetch(model)
    hub.resumes, hub.headers, hub.content = False, {"content-type": "text/html"}, b"<html>"
    with pytest.raises(SetupError, match="Sign in"):
        fetch(model)
    assert [part.stat().st_size for part in model.path.parent.glob("*.part")] == [100_000]


def test_too_little_disk_and_an_unknown_file_are_said_before_anything_is_fetched(hub, model, tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="answered 404 for nobody/toy/toy.gguf"):
        fetch(model_file("nobody/toy/toy.gguf", tmp_path, "cache"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(SetupError, match="no room.*TOOLCOURSE_CACHE"):
        fetch(model)
    assert not hub.starts


def test_setup_says_what_it_takes_and_does_nothing_without_a_yes(hub, clean_settings, tmp_path, monkeypatch, capsys):
    clean_settings(TOOLCOURSE_CACHE="cache")
    monkeypatch.setattr(local_setup, "_missing_packages", lambda: [Requirement("xllamacpp")])
    monkeypatch.setattr(local_setup, "_install", pytest.fail)
    monkeypatch.setattr("sys.stdin", io.StringIO("local\n\n\nno\n"))
    with pytest.raises(SetupError, match="Nothing was downloaded"):
        setup(tmp_path)
    said = capsys.readouterr().out
    assert all(fact in said for fact in ("To install: xllamacpp", "(1.9 GB)", "3.3 GB of memory"))
    assert not (tmp_path / "cache").exists() and "local" not in (tmp_path / ".env").read_text()


def test_names_of_models(tmp_path):
    link = "https://hub.test/maker/toy-GGUF/resolve/main/small/toy.gguf?download=true"
    assert model_file(link, tmp_path).hub == OnHub("maker/toy-GGUF", "small/toy.gguf")
    for cut in (link.removeprefix("https://"), link.removeprefix("https://hub.test/")):
        assert model_file(cut, tmp_path).hub == OnHub("maker/toy-GGUF", "small/toy.gguf")
    (tmp_path / "models" / "mine").mkdir(parents=True)
    mistyped = ("~toy.gguf", "models/mine/typo.gguf", "/no/such/toy.gguf", "x" * 5000)
    for name in ("qwen3:8b", "maker/toy-GGUF", "maker/../../toy.gguf", ".", *mistyped):
        with pytest.raises(SetupError, match="owner/repository/file.gguf"):
            model_file(name, tmp_path)

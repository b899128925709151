"""`toolcourse setup`, and the one .env that counts."""

import io
import os
import subprocess

import pytest
from providers import KEY, closed_port, provider

from toolcourse import SetupError, connect
from toolcourse.commands.setup import setup
from toolcourse.connection.settings import load_settings
from toolcourse.practice.server import Response


@pytest.fixture
def clone(clean_settings, tmp_path):
    """A clone with its working copy, and no settings."""
    (tmp_path / ".env").unlink()
    for name in ("notebooks", "my-course/notebooks"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "start.py").touch()
    return tmp_path


@pytest.fixture
def answer(monkeypatch):
    def run(course, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return setup(course)

    return run


def git(folder, *arguments):
    alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(["git", *arguments], cwd=folder, env=alone, capture_output=True, text=True, check=True).stdout


def test_it_saves_only_what_worked_and_keeps_other_lines(clone, answer, capsys):
    path = clone / ".env"
    path.write_text("# mine\nOTHER=kept\n\nexport toolcourse_provider = 'ollama'")
    before = path.read_text()
    page = Response(200, b"<html></html>", {"content-type": "text/html"})
    with closed_port() as closed, provider(lambda _: page) as website:
        for url, says in ((closed, "Can't reach"), (website, "web page")):
            with pytest.raises(SetupError, match=f"(?s){says}.*Nothing was saved"):
                answer(clone, "custom", f"{url}/v1", "practice", KEY)
    assert path.read_text() == before
    with provider() as url:
        answer(clone, "custom", f"{url}/v1", "practice", "it's#$a\\key")
    assert load_settings().key == "it's#$a\\key" and "a\\key" not in capsys.readouterr().out
    assert path.read_text().startswith("# mine\nOTHER=kept\n\nTOOLCOURSE_PROVIDER=custom\n")
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_the_clone_and_its_working_copy_share_one_file(clone, answer):
    with provider() as url:
        answer(clone / "my-course", "custom", f"{url}/v1", "practice", KEY)
    assert load_settings(folder=clone / "notebooks").key == KEY
    answer(clone, "practice")
    assert load_settings(folder=clone / "my-course" / "notebooks").provider == "practice"
    assert list(clone.rglob(".env")) == [clone / ".env"]


@pytest.mark.parametrize("folder", [".", "my-course"])
def test_a_second_file_stops_the_notebooks_until_setup_joins_them(clone, answer, capsys, folder):
    inner = clone / "my-course" / ".env"
    inner.write_text(f"MINE=1\nTOOLCOURSE_PROVIDER=deepseek\nDEEPSEEK_API_KEY={KEY}\n")
    assert load_settings(folder=clone / "notebooks").provider == "deepseek"  # alone, it counts
    (clone / ".env").write_text("TOOLCOURSE_PROVIDER=practice\nDEEPSEEK_API_KEY=older\n")
    with pytest.raises(SetupError, match=r"my-course.*\(deepseek\) and .*\(practice\)"):
        connect()

    answer(clone / folder, "practice")
    assert str(inner) in capsys.readouterr().out
    assert load_settings(folder=clone / "my-course" / "notebooks").provider == "practice"
    assert load_settings("deepseek").key == KEY
    assert inner.read_text() == "MINE=1\n" and "# DEEPSEEK_API_KEY=older" in (clone / ".env").read_text()


def test_joining_two_files_sends_no_key_to_the_others_address(clone, answer):
    (clone / ".env").write_text(f"TOOLCOURSE_BASE_URL=http://127.0.0.1:1/v1\nTOOLCOURSE_API_KEY={KEY}\n")
    with provider() as url:
        (clone / "my-course" / ".env").write_text(f"TOOLCOURSE_BASE_URL={url}/v1\n")
        answer(clone, "custom", "", "practice", "")
    assert load_settings().key == "" and KEY in (clone / ".env").read_text()


def test_a_key_survives_other_choices_and_goes_to_no_new_address_unasked(clone, answer):
    with provider() as url, provider() as another:
        answer(clone, "custom", f"{url}/v1", "practice", KEY)
        answer(clone, "practice")
        answer(clone, "custom", "", "", "")
        assert (load_settings().key, load_settings().base_url) == (KEY, f"{url}/v1")
        answer(clone, "custom", f"{another}/v1", "practice", "", "yes")
        assert load_settings().key == KEY
        answer(clone, "custom", f"{url}/v1", "practice", "")
        assert load_settings().key == "" and f"# TOOLCOURSE_API_KEY='{KEY}'" in (clone / ".env").read_text()


@pytest.mark.parametrize("ignored", [None, "*.pyc", ".env\n!.env\n"])
def test_git_cannot_stage_the_key(clone, answer, ignored):
    git(clone, "init")
    if ignored is not None:
        (clone / ".gitignore").write_text(ignored)
    with provider() as url:
        answer(clone, "custom", f"{url}/v1", "practice", KEY)
    git(clone, "add", "-A")
    assert KEY not in git(clone, "diff", "--cached")
    assert (clone / ".gitignore").read_text().startswith(ignored or "")


def test_without_git_the_file_is_listed_once(clone, answer):
    (clone / ".gitignore").write_text(".env\n!*.keep\n")
    for _ in range(3):
        answer(clone, "practice")
    assert (clone / ".gitignore").read_text() == ".env\n!*.keep\n.env\n"


def test_no_key_goes_into_a_file_that_git_tracks(clone, answer):
    (clone / ".env").write_text("OTHER=1\n")
    git(clone, "init")
    git(clone, "add", ".env")
    with provider() as url, pytest.raises(SetupError, match="git rm --cached .env"):
        answer(clone, "custom", f"{url}/v1", "practice", KEY)
    assert (clone / ".env").read_text() == "OTHER=1\n"


@pytest.mark.skipif(os.name == "nt", reason="making a link needs special rights")
def test_a_link_stays_a_link(clone, answer):
    target = clone / "notebooks" / "shared.env"
    target.write_text("OTHER=1\n")
    (clone / ".env").symlink_to(target)
    answer(clone, "practice")
    assert (clone / ".env").is_symlink() and "TOOLCOURSE_PROVIDER=practice" in target.read_text()


def test_choosing_a_live_provider_ends_offline_in_the_open(clone, answer, capsys):
    (clone / ".env").write_text("TOOLCOURSE_OFFLINE=1\n")
    with provider() as url:
        answer(clone, "custom", f"{url}/v1", "practice", "")
    assert load_settings().provider == "custom" and "TOOLCOURSE_OFFLINE was removed" in capsys.readouterr().out


def test_a_saved_key_does_not_follow_an_address_from_the_environment(clone, answer, monkeypatch):
    with provider() as url, provider() as another:
        answer(clone, "custom", f"{url}/v1", "practice", KEY)
        monkeypatch.setenv("TOOLCOURSE_BASE_URL", f"{another}/v1")
        with pytest.raises(SetupError, match="was not sent"):
            load_settings()
        monkeypatch.setenv("TOOLCOURSE_API_KEY", "its-own")
        assert load_settings().key == "its-own"


def test_an_ollama_elsewhere_is_the_one_that_is_tried(clone, answer, monkeypatch):
    with closed_port() as url:
        monkeypatch.setenv("TOOLCOURSE_BASE_URL", f"{url}/v1")
        with pytest.raises(SetupError, match=f"not answering at {url}"):
            answer(clone, "ollama", "")


def test_a_file_that_notepad_named_is_pointed_out(clone):
    (clone / ".env.txt").write_text("TOOLCOURSE_PROVIDER=ollama\n")
    with pytest.raises(SetupError, match="Rename it to .env"):
        load_settings(folder=clone / "my-course" / "notebooks")

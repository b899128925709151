"""Which folder a command works in, through `toolcourse` and through start.py."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, toolcourse

from toolcourse.commands import notebooks
from toolcourse.commands.folder import chosen_folder, default_copy

EXERCISE = "exercises/11_score_it.ipynb"


@pytest.mark.parametrize(
    ("here", "chosen", "copy"),
    [
        ("clone", "clone", "clone/my-course"),
        ("clone/src/deep", "clone", "clone/my-course"),
        ("clone/my-course", "clone/my-course", "clone/my-course"),
        ("clone/my-course/notebooks/deep", "clone/my-course", "clone/my-course"),
        ("home", "home/my-course", "home/my-course"),
        ("home/empty", "home/empty", "home/empty/my-course"),
    ],
)
def test_the_rule(tmp_path, monkeypatch, here, chosen, copy):
    for course in ("clone", "clone/my-course", "home/my-course"):
        for name in notebooks.FOLDERS:
            (tmp_path / course / name).mkdir(parents=True)
    (tmp_path / "home" / "notebooks").mkdir()
    (tmp_path / here).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(tmp_path / here)
    assert (chosen_folder(None), default_copy()) == (tmp_path / chosen, tmp_path / copy)


@pytest.fixture
def clone(tmp_path):
    """A clone with one lesson, and no git."""
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / "src", clone / "src")
    for name in ("start.py", "notebooks/00_start_here.ipynb", EXERCISE, "solutions/11_score_it.ipynb"):
        (clone / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    return clone


def options(clone, cwd):
    return {"cwd": cwd, "env": os.environ | {"PYTHONPATH": str(clone / "src")}}


def start_py(clone, *arguments, cwd=None):
    """start.py, with this environment in place of the one that it would install."""
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); import start; "
        "start.PYTHON, start.install = sys.executable, lambda _: None; sys.exit(start.main(sys.argv[2:]))"
    )
    command = [sys.executable, "-c", code, str(clone), *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options(clone, cwd or clone))


def statuses(done):
    return {row["status"] for row in json.loads(done.stdout)}


@pytest.mark.slow
def test_start_py_marks_the_working_copy_unless_given_a_path(clone, tmp_path):
    copy = clone / "my-course"
    assert statuses(start_py(clone, "check", "--json")) == {"not attempted"}  # the first command makes the copy
    shutil.copy(clone / "solutions" / "11_score_it.ipynb", copy / EXERCISE)
    done = start_py(clone, "check", "--json", cwd=tmp_path)
    assert statuses(done) == {"passed"} and f"Course folder: {copy}\n" in done.stderr
    done = start_py(clone, "check", EXERCISE, "--json")
    assert statuses(done) == {"not attempted"} and f"Your copy of it is {copy / EXERCISE}" in done.stderr

    assert start_py(clone, "renew", EXERCISE).returncode == 0
    assert statuses(start_py(clone, "check", "--json")) == {"passed"}  # from the copy that was kept


@pytest.mark.slow
def test_a_lesson_of_ones_own_in_a_working_copy_spoils_no_other(clone):
    copy = clone / "my-course"
    assert start_py(clone, "new", "13_mine").returncode == 0
    assert (copy / "tasks" / "13_mine.py").exists() and not (clone / "tasks").exists()
    lesson = copy / "notebooks" / "00_start_here.ipynb"
    courses = {path: path.read_bytes() for path in copy.glob("*/[01][01]_*.ipynb")}
    assert "passed over" in start_py(clone, "refresh").stdout
    assert "passed over" in start_py(clone, "refresh", str(lesson)).stdout
    assert len(courses) == 3 and all(path.read_bytes() == content for path, content in courses.items())
    assert "not attempted" in (copy / "exercises" / "13_mine.ipynb").read_text("utf-8")

    lesson.write_bytes(lesson.read_bytes().replace(b"Start here", b"Begin here"))
    assert "Refreshed" in start_py(clone, "refresh", str(lesson)).stdout


@pytest.mark.slow
def test_an_author_refreshes_the_clone_and_gets_no_copy_inside_a_copy(clone):
    copy = clone / "my-course"
    for cwd in (clone, copy / "notebooks"):
        assert toolcourse("init", **options(clone, cwd)).stderr == f"Course folder: {copy}\n"
    assert "no copy was made" in toolcourse("init", ".", **options(clone, clone)).stdout
    done = toolcourse("refresh", **options(clone, clone))
    assert done.stdout.count("Refreshed") == 2 and done.stderr == f"Course folder: {clone}\n"


def test_a_wrong_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    for arguments, says in (
        (["check"], "has no exercises/"),
        (["new", "x", "--course", "typo"], "There is no folder typo"),
        (["renew", EXERCISE], "is not a working copy"),
        (["init", "file"], "is a file"),
    ):
        done = toolcourse(*arguments, cwd=tmp_path)
        assert done.returncode == 2 and says in done.stderr

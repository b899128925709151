"""A site built from a clone to which a teacher has added a lesson, and some things that are private."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT
from visiting import CLASSROOM, visiting

KEY = "teachers0123456789"
BUILD = "import pathlib, sys, website.build; website.build.build(pathlib.Path(sys.argv[1]))"


@pytest.fixture
def clone(tmp_path):
    """With one lesson, so that it builds sooner."""
    clone = tmp_path / "my clone"
    left_out = shutil.ignore_patterns(".*", "my-course", "site", "tests", "__pycache__", "0[1-9]_*", "1[0-9]_*")
    shutil.copytree(ROOT, clone, ignore=left_out)
    (clone / ".env").write_text(f"DEEPSEEK_API_KEY={KEY}")
    return clone


def run_in(clone, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(clone / "src"), str(clone / "scripts")])}
    return subprocess.run([sys.executable, *arguments], cwd=clone, env=environment, capture_output=True, text=True)


def test_their_lesson_runs_in_a_classroom_and_nothing_private_is_published(clone, tmp_path):
    private = {"docs/exam.md": "PRIVATE", "notebooks/quiz.py": "PRIVATE", "data/marks.json": "PRIVATE"}
    private["notebooks/answers.md"] = "PRIVATE"
    used = {
        "notebooks/hours.py": "HOURS = open('../data/hours.json').read()  # not '../data/marks.json'",
        "data/hours.json": "nine to five",
        "notebooks/shelf.png": "a picture",
    }
    for name, text in (private | used).items():
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_text(text)
    run_in(clone, "-m", "toolcourse", "--course", ".", "new", "20_library").check_returncode()
    lesson = clone / "notebooks" / "20_library.ipynb"
    lesson.write_text(lesson.read_text().replace("import httpx", "import httpx\\nimport hours\\nprint(hours.HOURS)", 1))
    lesson.write_text(lesson.read_text().replace('"# ', '"![shelf](shelf.png)\\n\\n# ', 1))
    run_in(clone, "-m", "toolcourse", "--course", ".", "refresh").check_returncode()
    site = tmp_path / "site"
    built = run_in(clone, "-c", BUILD, site)
    assert built.returncode == 0 and "data/hours.json" in built.stdout, built.stderr

    with zipfile.ZipFile(site / "course.zip") as archive:
        archive.extractall(tmp_path / "download")
    for folder in (tmp_path / "download" / "tool-calling", site / "run" / "files"):
        assert all((folder / name).exists() for name in [*used, "tasks/20_library.py"])
        assert not any((folder / name).exists() for name in [*private, ".env", "solutions/20_library.ipynb"])

    with visiting(site) as visit:
        visitor = visit(CLASSROOM)
        for notebook, shown in (("notebooks", "nine to five"), ("exercises", "not attempted")):
            visitor.open(f"{notebook}/20_library.ipynb")
            outputs = [output for cell in visitor.run_all() for output in cell["outputs"]]
            assert shown in str(outputs) and "error" not in [output["output_type"] for output in outputs]

    # A working copy that lacks the lesson marks it with the clone's checks.
    (tmp_path / "copy").mkdir()
    marked = run_in(clone, "-m", "toolcourse", "--course", tmp_path / "copy", "check", "solutions/20_library.ipynb")
    assert marked.returncode == 0 and "passed" in marked.stdout, marked.stderr


def test_a_key_or_a_bad_folder_stops_the_build(clone):
    (clone / "theirs").mkdir()
    (clone / "theirs" / "index.html").write_text("mine")
    for folder in (".", "notebooks", "start.py/site", "theirs"):
        assert "Name a" in run_in(clone, "-c", BUILD, folder).stderr
    (clone / "docs" / "teaching.md").write_text(f"Our key is {KEY}.")
    assert "docs/teaching.md holds a key" in run_in(clone, "-c", BUILD, "site").stderr
    assert not (clone / "site").exists()

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, toolcourse

from toolcourse.commands import notebooks

NAME = "11_score_it.ipynb"


def hand_in(folder, change=None, name=NAME):
    """A student's copy of a solved exercise, with its saved "passed" outputs, and perhaps changed."""
    notebook = notebooks.read(ROOT / "solutions" / name)
    if change:
        change(notebook.cells)
    notebooks.write(notebook, folder / name)
    return folder / name


def replacing(old, new):
    def change(cells):
        for cell in cells:
            cell.source = cell.source.replace(old, new)

    return change


def test_init_never_overwrites_and_a_learner_is_told_what_is_next(tmp_path):
    toolcourse("init", tmp_path)
    assert not any(
        cell.outputs for cell in notebooks.code_cells(notebooks.read(tmp_path / "notebooks" / "03_the_loop.ipynb"))
    )
    mine = hand_in(tmp_path / "exercises", replacing("return not missing", "return True"))
    saved = mine.read_bytes()
    assert "0 files added" in toolcourse("init", tmp_path).stdout and mine.read_bytes() == saved
    shown = toolcourse("check", mine).stdout
    assert "1 of 2 tasks passed" in shown and "Next: fix 11.same_calls" in shown


@pytest.mark.slow
def test_a_teachers_own_lesson_from_template_to_nbval(tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("TOOLCOURSE", "CI", "PYTEST"))
    }
    options = {"cwd": tmp_path, "env": environment}

    def nbval(*paths, **more):
        command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", *paths]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment | more)

    def files():
        return {path: path.read_bytes() for path in tmp_path.glob("*/*.ipynb")}

    (tmp_path / ".env").write_text("TOOLCOURSE_PROVIDER=nonsense\n")
    assert toolcourse("new", "13_mine", **options).returncode == 0
    assert toolcourse("new", "13_mine", **options).returncode == 2
    solution = tmp_path / "solutions" / "13_mine.ipynb"
    solution.write_text(
        solution.read_text("utf-8").replace("raise NotImplementedError", "return -1"), "utf-8"
    )  # a bug to find
    assert toolcourse("refresh", **options).returncode == 0
    lesson, exercise = (tmp_path / folder / "13_mine.ipynb" for folder in ("notebooks", "exercises"))
    assert "available 1" in lesson.read_text("utf-8") and "not attempted" in exercise.read_text("utf-8")
    (tmp_path / "handins" / "a").mkdir(parents=True)
    shutil.copy(solution, tmp_path / "handins" / "a")  # without tasks/
    assert "1 of 1 tasks passed" in toolcourse("check", "handins", **options).stdout

    exercise.write_text(exercise.read_text("utf-8").replace("return -1", "return 2"), "utf-8")
    before = files()
    assert "left alone" in toolcourse("refresh", **options).stdout and files() == before
    assert "was edited" in nbval("exercises", CI="true").stdout

    lesson.write_text(lesson.read_text("utf-8").replace("available 1", "available 2"), "utf-8")
    done = nbval("notebooks", "exercises", "solutions")
    assert "1 failed" in done.stdout and "Cell outputs differ" in done.stdout and "holds your work" in done.stdout


def test_refresh_keeps_an_edit_to_a_copied_cell(tmp_path):
    path = shutil.copy(ROOT / "notebooks" / "03_the_loop.ipynb", tmp_path)
    notebook = notebooks.read(tmp_path / "03_the_loop.ipynb")
    replacing("max_rounds: int = 5", "max_rounds: int = 9")(notebook.cells)
    notebooks.write(notebook, tmp_path / "03_the_loop.ipynb")
    assert "left alone" in toolcourse("refresh", path).stdout
    assert notebooks.read(tmp_path / "03_the_loop.ipynb") == notebook

"""What a start does to a working copy, with a small course that the tests release anew."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from toolcourse.commands import cli, notebooks, updating, versions, workspace
from toolcourse.commands.cli import main

LESSON, SCRIPT, EXERCISE = "notebooks/a.ipynb", "notebooks/a.py", "exercises/a.ipynb"


def publish(path, *sources):
    cells = [new_code_cell(source, outputs=[new_output("stream", text="spoiler")]) for source in sources]
    notebooks.write(new_notebook(cells=cells), path)


def sources(path):
    return [cell.source for cell in notebooks.read(path).cells]


def change(path, how):
    notebook = notebooks.read(path)
    how(notebook)
    nbformat.write(notebook, path)


def edit(notebook):
    notebook.cells[0].source = "mine"


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def start(copy):
    assert main(["init", str(copy)]) == 0


def notice(copy):
    return (copy / "UPDATES.md").read_text("utf-8") if (copy / "UPDATES.md").exists() else ""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    clone = tmp_path / "clone"
    for name in (LESSON, EXERCISE):
        publish(clone / name, "first", "second", "old")
    (clone / SCRIPT).write_bytes(b"old\nscript\n")
    monkeypatch.setattr(versions, "shipped_course", lambda: clone)
    return clone


@pytest.fixture
def copy(tmp_path, clone):
    start(tmp_path / "copy")
    return tmp_path / "copy"


@pytest.fixture
def release(clone):
    def release(last="new"):
        for name in (LESSON, EXERCISE):
            publish(clone / name, "first", "second", last)
        (clone / SCRIPT).write_bytes(f"{last}\nscript\n".encode())

    return release


def run_it(notebook):
    for number, cell in enumerate(notebook.cells):
        cell.update(id=f"other{number}", execution_count=number, outputs=[new_output("stream", text="paid for")])
        cell.metadata.update(trusted=True, scrolled=True, editable=True, tags=[], slideshow={"slide_type": ""})
    notebook.metadata.update(widgets={}, kernelspec={"name": "mine", "display_name": "Mine"})
    notebook.cells.append(new_code_cell())


def test_running_is_not_work_and_outputs_stay_until_there_is_a_new_version(copy, release):
    change(copy / LESSON, run_it)
    before, as_run = contents(copy), (copy / LESSON).read_bytes()
    start(copy)
    assert contents(copy) == before
    for last in ("new", "newer", "old"):
        release(last)
        start(copy)
        assert sources(copy / LESSON)[-1] == last == (copy / SCRIPT).read_text().split()[0]
    assert "spoiler" not in (copy / LESSON).read_text() and not notice(copy)
    assert as_run in [path.read_bytes() for path in (copy / updating.REPLACED).rglob("*.ipynb")]


WORK = {
    "edited": lambda path: change(path, edit),
    "edited where the course changed too": lambda path: change(path, lambda nb: nb.cells[2].update(source="mine")),
    "added": lambda path: change(path, lambda notebook: notebook.cells.append(new_code_cell("# a note"))),
    "deleted": lambda path: change(path, lambda notebook: notebook.cells.pop(0)),
    "moved": lambda path: change(path, lambda notebook: notebook.cells.reverse()),
    "tagged": lambda path: change(path, lambda notebook: notebook.cells[0].metadata.update(tags=["solution"])),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:200]),
    "emptied": lambda path: path.write_bytes(b""),
    "other JSON": lambda path: path.write_text('{"cells": [7]}'),
    "read-only": lambda path: path.chmod(0o444),
}


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_work_is_kept_and_named_only_when_there_is_a_new_version(copy, release, work, capsys):
    work(copy / EXERCISE)
    mine = (copy / EXERCISE).read_bytes()
    start(copy)
    assert EXERCISE not in capsys.readouterr().out + notice(copy)
    release()
    for _ in range(2):
        start(copy)
        assert (copy / EXERCISE).read_bytes() == mine and sources(copy / LESSON)[-1] == "new"
        assert EXERCISE in capsys.readouterr().out and f'toolcourse renew "{EXERCISE}"' in notice(copy)

    (copy / "exercises" / "a-Copy1.ipynb").write_text("taken")
    assert main(["renew", EXERCISE, "--course", str(copy)]) == 0
    assert (copy / "exercises" / "a-Copy2.ipynb").read_bytes() == mine and sources(copy / EXERCISE)[-1] == "new"
    work(copy / EXERCISE)
    start(copy)
    assert not notice(copy)


def test_renew_takes_a_path_and_changes_nothing_if_one_is_wrong(copy, monkeypatch, capsys):
    change(copy / EXERCISE, edit)
    monkeypatch.chdir(copy / "exercises")
    assert main(["renew", "a.ipynb", "b.ipynb"]) == 2 and "no file exercises/b.ipynb" in capsys.readouterr().err
    assert sources(copy / EXERCISE)[0] == "mine"
    assert main(["renew", "a.ipynb", "a.ipynb"]) == 0
    assert sorted(os.listdir()) == ["a-Copy1.ipynb", "a.ipynb"]


def test_jupyterlab_opens_on_the_notice_once_for_each_update(copy, release):
    change(copy / EXERCISE, edit)
    for last in ("new", "newer"):
        release(last)
        assert [workspace.bring_up_to_date(copy) for _ in range(2)] == ["UPDATES.md", workspace.FIRST_LESSON]


def test_their_own_files_stay_even_under_one_of_our_names(clone, copy):
    own = ["UPDATES.md", ".gitignore", "notebooks/mine.ipynb", "notebooks/b.py"]
    for name in own:
        (copy / name).write_text("mine")
    (clone / "notebooks" / "b.py").write_text("the course's")
    assert updating.update(copy).behind == ["notebooks/b.py"]
    start(copy)
    assert {(copy / name).read_text() for name in own} == {"mine"}


def test_a_tab_that_was_open_saves_the_old_version_back(copy, release):
    tabs = {name: (copy / name).read_bytes() for name in (LESSON, EXERCISE)}
    release()
    start(copy)
    for name, content in tabs.items():
        (copy / name).write_bytes(content)
    change(copy / EXERCISE, edit)
    start(copy)
    assert sources(copy / LESSON)[-1] == "new" and sources(copy / EXERCISE)[0] == "mine" and EXERCISE in notice(copy)


@pytest.mark.parametrize("writes", range(4))
def test_the_next_start_finishes_one_that_was_interrupted(copy, release, monkeypatch, writes):
    release()
    left, write_bytes = iter(range(writes)), Path.write_bytes

    def interrupted(path, content):
        if next(left, None) is None:
            write_bytes(path, content[:9])
            raise KeyboardInterrupt
        write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", interrupted)
        assert main(["init", str(copy)]) == 130
    start(copy)
    release("newer")
    start(copy)
    assert sources(copy / LESSON)[-1] == sources(copy / EXERCISE)[-1] == (copy / SCRIPT).read_text().split()[0]
    assert sources(copy / LESSON)[-1] == "newer" and not notice(copy) and not list(copy.rglob("*.part"))


def test_renamed_originals_a_deleted_copy_and_a_teachers_tasks(clone, copy):
    change(copy / EXERCISE, edit)
    (copy / SCRIPT).unlink()
    for name in (LESSON, EXERCISE):
        (clone / name).rename((clone / name).with_stem("b"))
    (clone / "tasks").mkdir()
    (clone / "tasks" / "b.py").write_text("checks")
    start(copy)
    names = {path.relative_to(copy).as_posix() for path in copy.glob("[!.]*/*")}
    assert names == {EXERCISE, SCRIPT, "notebooks/b.ipynb", "exercises/b.ipynb", "tasks/b.py"}
    assert len(list((copy / updating.REPLACED).rglob("a.*.ipynb"))) == 1


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_are_left_alone(tmp_path, copy, release):
    elsewhere = (copy / LESSON).rename(tmp_path / "elsewhere.ipynb")
    (copy / LESSON).symlink_to(elsewhere)
    (copy / SCRIPT).unlink()
    (copy / SCRIPT).symlink_to(tmp_path / "unplugged")
    release()
    start(copy)
    assert (copy / LESSON).is_symlink() and sources(elsewhere)[-1] == "old" and LESSON in notice(copy)
    assert (copy / SCRIPT).is_symlink() and not (tmp_path / "unplugged").exists()


def test_line_ends_and_read_only_originals_make_no_difference(clone, copy, release):
    def as_on_windows(folder):
        for name in (LESSON, SCRIPT):
            (folder / name).write_bytes((folder / name).read_bytes().replace(b"\n", b"\r\n"))

    as_on_windows(clone)
    assert updating.update(copy) == updating.Changes()
    as_on_windows(copy)
    release()
    (clone / SCRIPT).chmod(0o444)
    assert len(updating.update(copy).replaced) == 3
    assert (copy / SCRIPT).stat().st_mode & 0o200


def test_a_locked_file_or_a_corrupt_original_holds_up_nothing_else(clone, copy, release, monkeypatch, capsys):
    release()
    (clone / LESSON).write_text("<<<<<<< HEAD")
    move = shutil.move

    def locked(path, target):
        if path.suffix == ".py":
            raise PermissionError(13, "Permission denied")
        move(path, target)

    monkeypatch.setattr(shutil, "move", locked)
    start(copy)
    said = capsys.readouterr().err
    assert "corrupt" in said and f"{SCRIPT} could not be updated: Permission denied" in said
    assert sources(copy / LESSON)[-1] == "old" and sources(copy / EXERCISE)[-1] == "new" and (copy / SCRIPT).exists()


@pytest.mark.parametrize("broken", ["", "[]", json.dumps({EXERCISE: 7}), json.dumps({EXERCISE: [""]})])
def test_a_broken_list_of_versions_costs_no_work(copy, release, broken):
    (copy / versions.HANDED_OUT).write_text(broken)
    (copy / EXERCISE).write_text("mine")
    release()
    start(copy)
    assert (copy / EXERCISE).read_text() == "mine" and EXERCISE in notice(copy)


def test_a_start_imports_nothing_slow(tmp_path):
    code = "import sys; from toolcourse.commands.cli import main; main(['init']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "toolcourse.commands.updating" in loaded and not {"nbformat", "httpx", "openai", "IPython"} & set(loaded)


def test_check_says_when_the_course_has_exercises_that_the_copy_lacks(copy, capsys):
    cli._own_exercises(copy)
    assert "lacks" not in capsys.readouterr().err
    (copy / EXERCISE).unlink()
    cli._own_exercises(copy)
    assert "exercises that your copy lacks" in capsys.readouterr().err

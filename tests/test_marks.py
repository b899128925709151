"""`toolcourse check`, with real kernels. Each class packs many cases into few notebooks, to keep the tests quick."""

import csv
import io
import json
import os
import shutil
import sys
import zipfile

import nbformat
import psutil
import pytest
from support import ROOT, toolcourse

from toolcourse.commands import notebooks
from toolcourse.commands.refresh import exercise_from

TASKS = ("own.a", "own.b", "own.c", "own.d")
TASK_FILE = """
from pathlib import Path
from toolcourse.checks import expect, task

FACTOR = int(Path(__file__).with_name("factor.txt").read_text())

def double(number):  # the answer has this name too
    return number * FACTOR

def check_double(work):
    expect(work(4), double(4), when="double(4)", cause="Multiply.")

for letter in "abcd":
    task(f"own.{letter}", hints=["Multiply."])(check_double)
"""
START = "from toolcourse import check\n%run ../tasks/own.py"
RIGHT = "def double(number):\n    return number * FACTOR"  # a name that the task file gives the notebook
WRONG = "def double(number):\n    return 0"
CHECKS = [f'check("{task}", double)' for task in TASKS]


def notebook_of(*sources):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else nbformat.writes(content), encoding="utf-8")


@pytest.fixture
def course(tmp_path):
    """A teacher's folder with one exercise of their own."""
    starter = "def double(number):\n    raise NotImplementedError"
    write(tmp_path / "exercises" / "own.ipynb", exercise_from(notebook_of(START, starter, *CHECKS)))
    write(tmp_path / "tasks" / "own.py", TASK_FILE)
    write(tmp_path / "tasks" / "factor.txt", "2")
    return tmp_path


def marks_in(done):
    assert done.returncode == 0, done.stderr
    return {row.pop("student"): row for row in csv.DictReader(io.StringIO(done.stdout))}


def test_the_marks_agree_with_the_notebooks_and_nothing_stops_the_rest(course):
    handins = course / "handins"
    varied = notebook_of(
        "import asyncio, toolcourse\nfrom toolcourse import check\n%run C:/Users/me/tasks/own.py",
        "await asyncio.sleep(0)\nfrom helper import double",
        '%%time\nfor id in ["own.a", "own.b"]:\n    toolcourse.check(work=double, task_id=id)',
        'check("own.cc", double)',
        WRONG + '\ncheck("own.d", double)',
    )
    write(handins / "=varied_12_345_homework.ipynb", varied)
    write(handins / "=varied_12_346_helper-1.py", "FACTOR = 2\n" + RIGHT)
    write(handins / "other_67_890_helper.py", WRONG)
    lenient = 'from toolcourse.checks import task\ntask("own.a", hints=[])(lambda work: None)'
    write(handins / "é" / "own.ipynb", notebook_of("from toolcourse import check", lenient, WRONG, CHECKS[0]))
    broken = ["def triple(number)\n    return 1", 'check("own.b", triple)', "import os; os._exit(1)"]
    write(handins / "broken" / "own.ipynb", notebook_of(START, RIGHT, CHECKS[0], *broken, *CHECKS[2:]))
    write(handins / "renamed" / "own.ipynb", notebook_of("from toolcourse import check", "def twice(n): 0", CHECKS[0]))
    write(handins / "moved" / "own.ipynb", notebook_of("from toolcourse import check", CHECKS[0], WRONG))
    write(handins / "corrupt" / "own.ipynb", "{")

    rows = marks_in(toolcourse("check", "handins", "--csv", cwd=course))
    assert list(rows["é"]) == ["passed", "failed", "not attempted", *TASKS, "notes"]
    assert {name: [row[task] for task in TASKS] for name, row in rows.items()} == {
        "'=varied_12": ["passed", "passed", "not attempted", "failed"],
        "é": ["failed", "not attempted", "not attempted", "not attempted"],
        "broken": ["passed", "failed", "not attempted", "not attempted"],
        "renamed": ["failed", "not attempted", "not attempted", "not attempted"],
        "moved": ["failed", "not attempted", "not attempted", "not attempted"],
        "corrupt": ["unreadable"] * 4,
        "other_67": ["not attempted"] * 4,
    }
    assert "own.cc" in rows["'=varied_12"]["notes"] and "lost its kernel" in rows["broken"]["notes"]
    assert "unreadable" in rows["corrupt"]["notes"] and "not a notebook" in rows["other_67"]["notes"]


ACCIDENTS = """
import os, subprocess, sys, pathlib, dotenv, toolcourse
dotenv.load_dotenv()
assert "secret" not in str([os.environ, dotenv.dotenv_values()])
for place in (pathlib.Path.cwd(), pathlib.Path(toolcourse.__file__)):
    nearest = next(folder / ".env" for folder in place.parents if (folder / ".env").exists())
    assert nearest.read_text() == ""
pathlib.Path("notes.txt").write_text("overwritten")
pathlib.Path("../tasks/factor.txt").write_text("3")
(pathlib.Path.home() / "left_behind").touch()
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True)
pathlib.Path({report!r}).write_text(str(child.pid))
!pip install --no-index marks_probe-1-py3-none-any.whl
import marks_probe
assert marks_probe.__file__.startswith(sys.prefix) and sys.prefix != {prefix!r}
"""


def write_wheel(path):
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("marks_probe.py", "")
        wheel.writestr("marks_probe-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: marks_probe\nVersion: 1\n")
        wheel.writestr(
            "marks_probe-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("marks_probe-1.dist-info/RECORD", "")


def test_a_students_accidents_stay_in_the_scratch_folder(course, tmp_path_factory):
    pytest.importorskip("pip")
    report = tmp_path_factory.mktemp("report") / "child"
    accidents = ACCIDENTS.format(report=str(report), prefix=sys.prefix)
    write(course / "ana" / "own.ipynb", notebook_of(START, accidents, RIGHT, *CHECKS))
    write(course / "ana" / "notes.txt", "mine")
    write_wheel(course / "ana" / "marks_probe-1-py3-none-any.whl")
    write(course / ".env", "OPENAI_API_KEY=secret")
    (course / "tmp").mkdir()
    environment = os.environ | {"ANY_NEW_PROVIDER": "secret", "HOME": str(course), "TMPDIR": str(course / "tmp")}

    def files():
        return {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}

    before = files()
    row = marks_in(toolcourse("check", "ana", "--csv", cwd=course, env=environment))["ana"]
    assert (row["passed"], row["notes"]) == ("4", "")
    assert files() == before
    child = int(report.read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE


KEYS = """
import os, pathlib
from dotenv import load_dotenv
load_dotenv(override=True)
assert os.environ.get("MY_KEY") == {own!r} and os.environ["TOOLCOURSE_OFFLINE"] == "1"
files = [path for path in pathlib.Path("..").rglob("*") if path.is_file() and path.suffix != ".ipynb"]
assert not any(b"teachers" in path.read_bytes() for path in files)
assert pathlib.Path("../data/books.json").exists()
"""


def test_a_students_env_loads_and_no_key_of_the_teachers_is_copied(course):
    for name in (".env", "notebooks/course.env", "exercises/.env.local", "tasks/env.txt", "handins/.env"):
        write(course / name, "MY_KEY=teachers")
    write(course / "data" / "config.py", 'API_KEY = "teachers0123456789"')
    write(course / "handins" / "key.txt", "sk-teachers0123456789")
    write(course / "data" / "books.json", "[]")
    for name, own in {"ana/own": "ana", "ben/my-course/exercises/own": "ben", "cy_own": None}.items():
        write(course / "handins" / f"{name}.ipynb", notebook_of(KEYS.format(own=own), START, RIGHT, *CHECKS))
        if own:
            write(course / "handins" / own / ".env", f"MY_KEY={own}\nTOOLCOURSE_OFFLINE=0")
    rows = marks_in(toolcourse("check", "handins", "--csv", cwd=course))
    assert [(rows[name]["passed"], rows[name]["notes"]) for name in ("ana", "ben", "cy")] == [("4", "")] * 3

    shutil.move(course / "handins" / "cy_own.ipynb", course / "exercises" / "own-Copy1.ipynb")
    shutil.rmtree(course / "handins")
    [row] = marks_in(toolcourse("check", ".", "--csv", cwd=course)).values()
    assert row["passed"] == "4" and "raised" not in row["notes"]


def test_an_endless_cell_is_interrupted_and_later_tasks_are_marked(tmp_path):
    notebook = notebooks.read(ROOT / "solutions" / "11_score_it.ipynb")
    notebook.cells.insert(len(notebook.cells) - 2, nbformat.v4.new_code_cell("while True: print(1)"))
    with zipfile.ZipFile(tmp_path / "ana.zip", "w") as archive:
        archive.writestr("mine.ipynb", nbformat.writes(notebook))
    done = toolcourse("check", "ana.zip", "--json", "--timeout", "10", cwd=tmp_path)
    assert [(row["student"], row["notebook"], row["task"], row["status"]) for row in json.loads(done.stdout)] == [
        ("ana", "ana.zip/mine.ipynb", task, "passed") for task in ("11.same_calls", "11.compare")
    ]
    assert "interrupted" in done.stderr


def test_missing_checks_are_said_to_be_missing(course):
    write(course / "handins" / "ana" / "own.ipynb", notebook_of(START, RIGHT, *CHECKS))
    write(course / "handins" / "ben.ipynb", notebooks.read(ROOT / "solutions" / "11_score_it.ipynb"))

    def refusal(folder):
        done = toolcourse("check", course / "handins", cwd=folder)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    assert "checks for own.a are missing" in refusal(course / "handins" / "ana")
    write(course / "tasks" / "own.py", TASK_FILE.replace('"abcd"', '"abc"'))
    assert "no check for own.d" in refusal(course)
    shutil.rmtree(course / "tasks")
    assert "checks for own.a are missing" in refusal(course)

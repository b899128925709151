"""What must hold of the notebooks as committed. nbval shows that their outputs are current."""

import copy
import json
import random
import re
import tomllib
from collections import Counter

import pytest
from support import LESSONS, ROOT, SOLUTIONS, printed, run_cell, run_in_process

from toolcourse.checks.gauntlet.case import LESSONS as TAUGHT_IN
from toolcourse.checks.registry import all_tasks
from toolcourse.checks.verdict import MIME
from toolcourse.commands import notebooks, refresh
from toolcourse.widgets.quiz import QUESTIONS

EXERCISES = [
    path for solution in SOLUTIONS if not notebooks.is_edited_exercise(path := ROOT / "exercises" / solution.name)
]
EVERY = LESSONS + SOLUTIONS + EXERCISES


def verdicts(path):
    outputs = [output for cell in notebooks.code_cells(notebooks.read(path)) for output in cell.outputs]
    return {o.data[MIME]["task"]: o.data[MIME]["status"] for o in outputs if MIME in o.get("data", {})}


@pytest.mark.parametrize("path", EVERY, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_nbval_compares_every_cell_and_nothing_of_this_machine_is_saved(path):
    notebook = notebooks.read(path)
    assert all(cell.execution_count for cell in notebooks.code_cells(notebook))
    assert not re.search(
        "nbval|raises-exception", json.dumps([[c.source, c.metadata] for c in notebooks.code_cells(notebook)]), re.I
    )
    assert not re.search(r'widget-view|"stderr"|127\.0\.0\.1|/tmp/|/home/|ipykernel_| at 0x', printed(notebook))


def test_what_is_generated_has_not_drifted():
    for path in LESSONS + SOLUTIONS:
        notebook = notebooks.read(path)
        fresh = copy.deepcopy(notebook)
        refresh.copy_from_package(fresh, path.name)
        assert fresh == notebook, path.name
    for path in EXERCISES:
        assert (
            notebooks.read(path).metadata.toolcourse
            == refresh.exercise_from(notebooks.read(ROOT / "solutions" / path.name)).metadata.toolcourse
        )
    (path, starters), *_ = refresh.starters(ROOT).items()
    assert json.loads(path.read_bytes()) == starters


def test_the_take_away_script_has_the_lessons_tool():
    script, lesson = (
        refresh.definition((ROOT / name).read_text(encoding="utf-8"), "get_pypi_info").partition("\n")[2]
        for name in ("notebooks/tool_calling.py", "src/toolcourse/examples.py")
    )
    assert script == lesson


def test_every_solution_passes_and_every_starter_is_not_attempted():
    solved = {task: status for path in SOLUTIONS for task, status in verdicts(path).items()}
    assert solved == {task: "passed" for task in all_tasks() if task[:2].isdigit()}
    assert all(set(verdicts(path).values()) == {"not attempted"} for path in EXERCISES)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_any_cell_can_be_run_again_in_any_order(path, capsys, short_gauntlet):
    names = run_in_process(path)
    sources = [cell.source for cell in notebooks.code_cells(notebooks.read(path))]
    for source in random.Random(path.name).sample(sources * 2, 2 * len(sources)):
        run_cell(source, names)
    assert "FAIL" not in capsys.readouterr().out


def test_nine_code_cells_in_ten_are_short():
    lengths = [
        len(cell.source.splitlines())
        for path in LESSONS + SOLUTIONS
        for cell in notebooks.code_cells(notebooks.read(path))
    ]
    assert sum(length <= 15 for length in lengths) >= 0.9 * len(lengths) and max(lengths) <= 30


def test_every_link_leads_somewhere():
    pages = {
        path: "\n".join(c.source for c in notebooks.read(path).cells if c.cell_type == "markdown") for path in EVERY
    }
    pages |= {
        path: path.read_text(encoding="utf-8")
        for path in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.md")]
    }
    for path, text in pages.items():
        for alt, target, anchor in re.findall(r"\[([^\]\n]*)\]\((?!http)([\w./-]+)(?:#([\w-]+))?\)", text):
            assert alt and (path.parent / target).exists(), (path.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", (path.parent / target).read_text(encoding="utf-8"), re.M)
                anchors = [heading.lower().replace(",", "").replace(" ", "-") for heading in headings]
                assert anchor in anchors, (path.name, anchor)
    assert set(TAUGHT_IN.values()) <= {path.stem for path in LESSONS}


def test_self_tests_do_not_give_themselves_away():
    tests = tomllib.loads(QUESTIONS.read_text(encoding="utf-8"))
    assert all(f'self_test(\\"{path.name[:2]}\\")' in path.read_text(encoding="utf-8") for path in LESSONS)
    questions = [question["options"] for lesson in tests.values() for question in lesson]
    places, longest = Counter(), 0
    for options in questions:
        (right,) = [option for option in options if option.get("right")]
        assert all(option["why"] for option in options)
        places[options.index(right)] += 1
        longest += all(len(right["say"]) > len(option["say"]) for option in options if option is not right)
    assert max(places.values()) <= 0.45 * len(questions) and longest <= 0.45 * len(questions)

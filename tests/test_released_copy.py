"""A working copy made at 99c18e4, under today's course."""

import json
import tarfile

import pytest
from support import ROOT, as_a_cell, run_in_process, toolcourse

from toolcourse import check
from toolcourse.commands import notebooks, versions

RELEASED = ROOT / "tests" / "released"
RIGHT_ANSWERS = json.loads((RELEASED / "right_answers.json").read_bytes())
# These passed at 99c18e4, but have slips that the checks now catch. With the edits that mend them, they must pass.
MENDS = {
    "01.schema": {"work = {": 'work = {"type": "object", '},
    "03.not_found": {"    try:": '    if "/" in package or "?" in package: return {"error": f"{package}?"}\n    try:'},
    "07.repair": {
        "in takewhile(": "in reversed(list(takewhile(",
        "[at + 1:])": "[at + 1:])))",
    },
    "09.once": {"except OSError": "except Exception"},
    "10.anthropic": {"except ValueError": "except Exception"},
}


@pytest.fixture
def copy(tmp_path):
    with tarfile.open(RELEASED / "working_copy.tar.xz") as archive:
        archive.extractall(tmp_path)
    return tmp_path / "my-course"


def sources(path):
    return [cell.source for cell in notebooks.read(path).cells if cell.source]


def statuses(path):
    return {row["task"]: row["status"] for row in json.loads(toolcourse("check", path, "--json").stdout)}


def test_it_is_brought_up_to_date_though_it_was_run_and_its_work_is_kept(copy):
    was_run = notebooks.read(copy / "exercises" / "03_httpxx.ipynb")
    assert was_run.metadata.widgets and any(cell.outputs for cell in notebooks.code_cells(was_run))
    worked = copy / "exercises" / "12_gauntlet.ipynb"
    worked.write_bytes(mine := worked.read_bytes().replace(b"raise NotImplementedError", b"return None"))

    assert "exercises/12_gauntlet.ipynb" in toolcourse("init", copy).stdout
    assert worked.read_bytes() == mine and (copy / "UPDATES.md").read_text("utf-8").count("toolcourse renew") == 1
    for name, original in versions.originals().items():
        if original.suffix != ".ipynb":
            assert (copy / name).read_bytes() == original.read_bytes()
        elif copy / name != worked:
            assert sources(copy / name) == sources(original), name


@pytest.mark.slow
def test_its_untouched_starters_are_not_attempted(copy):
    assert statuses(copy / "exercises") == dict.fromkeys([*RIGHT_ANSWERS, "12.gauntlet"], "not attempted")


@pytest.mark.slow
def test_its_solutions_still_pass(copy):
    pytest.importorskip("jsonschema_rs", reason="these answers import it, and it has no wheel for this platform")
    marks = statuses(copy / "solutions")  # the gauntlet has grown, so it is not among the answers
    assert {task: marks[task] for task in RIGHT_ANSWERS} == dict.fromkeys(RIGHT_ANSWERS, "passed")


@pytest.mark.slow
def test_its_other_right_answers_still_pass(copy):
    pytest.importorskip("jsonschema_rs", reason="these answers import it, and it has no wheel for this platform")
    names = {path.name[:2]: run_in_process(path) for path in copy.glob("solutions/*.ipynb")}
    for task, source in RIGHT_ANSWERS.items():
        for slip, mended in MENDS.get(task, {}).items():
            source = source.replace(slip, mended)
        verdict = check(task, as_a_cell(source, names[task[:2]])["work"])
        assert verdict.status == "passed", verdict

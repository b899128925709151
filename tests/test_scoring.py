import json
import os
import subprocess
import sys

import pytest
from support import ROOT

from toolcourse import tool_call
from toolcourse.checks.scoring import load_experiment, load_questions, score
from toolcourse.examples import PYPI_TOOL

EXPECTED = [{"f": {"city": ["Oslo"], "days": [1, ""]}}, {"g": {"where": [{"x": [1.0]}]}}]
G = ("g", {"where": {"x": 1}})


@pytest.mark.parametrize(
    ("calls", "expected", "outcome"),
    [
        ([G, ("f", {"city": " oslo"})], EXPECTED, "right"),
        ([G, ("f", {"city": "Oslo", "days": True})], EXPECTED, "wrong arguments"),
        ([G, ("f", {"city": "Oslo", "more": 1})], EXPECTED, "wrong arguments"),
        ([G, ("f", {})], EXPECTED, "wrong arguments"),
        ([G, ("f", "{")], EXPECTED, "wrong arguments"),
        ([G, G], EXPECTED, "wrong tools"),
        ([], EXPECTED, "no call"),
        ([G], [], "needless call"),
        ([], [], "right"),
    ],
)
def test_outcomes(calls, expected, outcome):
    assert score({"tool_calls": [tool_call(*call) for call in calls]}, expected) == outcome


def test_the_experiment_covers_the_questions():
    questions = [one["question"] for one in load_questions()]
    assert len(set(questions)) >= 40
    assert all(list(replies) == questions for replies in load_experiment()["replies"].values())


def test_a_question_file_as_people_save_it(tmp_path):
    question, path = {"question": "Où ?", "expected": []}, tmp_path / "mine.jsonl"
    line = json.dumps(question, ensure_ascii=False)
    path.write_bytes(f"\ufeff{line}\r\n\r\n{line}".encode())
    assert load_questions(path) == [question, question]
    path.write_text('{"question": "a", "expected": []}\n{"question": "b"}')
    with pytest.raises(ValueError, match="Line 2.*expected"):
        load_questions(path)


def test_the_benchmark_counts_each_outcome_and_lists_the_wrong_calls(tmp_path):
    expected = [{"get_pypi_info": {"package": ["rich"]}}]
    questions = ["Latest version of rich?", "Who wrote rich?", "Latest version of flask?"]
    rows = [{"category": "mine", "question": one, "tools": [PYPI_TOOL], "expected": expected} for one in questions]
    path = tmp_path / "questions.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    command = [sys.executable, ROOT / "benchmarks" / "accuracy.py", path, "--wrong"]
    environment = os.environ | {"TOOLCOURSE_OFFLINE": "1"}
    printed = subprocess.run(command, capture_output=True, text=True, env=environment, check=True).stdout
    assert printed.count("1 (33.3%)") == 6
    assert [question in printed for question in questions] == [False, False, True]

"""Starters and solutions are marked in their notebooks, by nbval and test_notebooks. Here are the other answers."""

import re
from functools import cache

import pytest
from answers import ANSWERS
from support import SOLUTIONS, run_in_process

from toolcourse import check, hint
from toolcourse.checks import task
from toolcourse.checks.marking import _tasks, all_tasks

TASKS = sorted(task_id for task_id in all_tasks() if task_id[:2].isdigit())


@cache
def names_of(number):
    return run_in_process(SOLUTIONS[number - 1])


def marked(task_id, source):
    names = dict(names_of(int(task_id[:2])))
    exec(source, names)
    return check(task_id, names["work"])


@pytest.mark.parametrize("task_id", TASKS)
def test_a_second_right_answer_passes_and_wrong_ones_are_explained(task_id):
    right, *wrong = ANSWERS[task_id]
    assert marked(task_id, right).status == "passed", marked(task_id, right)
    assert len(wrong) >= 2
    for old, new, says in wrong:
        assert old in right
        verdict = marked(task_id, right.replace(old, new))
        assert verdict.status == "failed", new
        assert {"Expected", "Actual", "Likely cause"} <= verdict.details.keys()
        assert re.search(says, repr(verdict)), verdict


@pytest.mark.parametrize("task_id", TASKS)
def test_an_exception_or_a_wrong_type_fails(task_id):
    for work in (lambda *_, **__: 1 / 0, lambda *_, **__: 7, lambda *_, **__: None, "text", {}):
        assert check(task_id, work).status == "failed"


def test_an_endless_loop_is_stopped(monkeypatch):
    def endless():
        while True:
            try:
                print("again")
            except Exception:
                continue

    monkeypatch.setitem(_tasks, "endless", None)
    task("endless", hints=[], seconds=0.2)(lambda work: work())
    verdict = check("endless", endless)
    assert verdict.status == "failed" and "never ends" in repr(verdict) and "Restart" not in repr(verdict)
    assert len(repr(verdict)) < 2000


def test_hints_come_one_at_a_time(capsys):
    hint("04.stars")
    assert capsys.readouterr().out.count("Hint") == 1
    hint("04.stars")
    assert capsys.readouterr().out.count("Hint") == 2
    with pytest.raises(ValueError, match="04.stars"):
        hint("04.star")

"""Starters and solutions are marked in their notebooks, by nbval and test_notebooks. Here are the other answers."""

import re
from collections.abc import Callable
from functools import cache

import pytest
from answers import ANSWERS
from support import as_a_cell, run_in_process, solution_of

from toolcourse import check, hint
from toolcourse.checks import task
from toolcourse.checks.registry import _tasks, all_tasks

TASKS = sorted(task_id for task_id in all_tasks() if task_id[:2].isdigit())


@cache
def names_of(path):
    return run_in_process(path)


def marked(task_id, source):
    return check(task_id, as_a_cell(source, names_of(solution_of(task_id)))["work"])


@pytest.mark.parametrize("task_id", TASKS)
def test_a_second_right_answer_passes_and_wrong_ones_are_explained(task_id):
    right, *wrong = ANSWERS[task_id]
    assert marked(task_id, right).status == "passed", marked(task_id, right)
    assert len(wrong) >= 2
    for old, new, says in wrong:
        assert old in right
        verdict = marked(task_id, right.replace(old, new))
        assert verdict.status == "failed", new
        assert {"When", "Expected", "Actual", "Likely cause"} <= verdict.details.keys()
        assert re.search(says, repr(verdict)), verdict


@pytest.mark.parametrize("task_id", TASKS)
def test_an_exception_or_a_wrong_type_fails(task_id):
    for work in (lambda *_, **__: 1 / 0, lambda *_, **__: 7, lambda *_, **__: None, "text", {}):
        verdict = check(task_id, work)
        assert verdict.status == "failed"
        is_the_right_kind = isinstance(work, all_tasks()[task_id].takes or Callable)
        assert "When" in verdict.details or not is_the_right_kind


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

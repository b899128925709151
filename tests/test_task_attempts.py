"""Ordinary attempts, each written as an edit of the solution or of the starter, and the verdict that each deserves."""

import gc
import json
from functools import cache

import pytest
from support import as_a_cell, run_in_process, solution_of

from toolcourse import check
from toolcourse.checks.registry import all_tasks
from toolcourse.checks.starters import is_untouched, read_starters
from toolcourse.commands import notebooks

STARTERS = read_starters(all_tasks()["04.every_call"].starters)


@cache
def solved(task_id):
    """The notebook's names, the name of the work, and the source of its solution."""
    path = solution_of(task_id)
    sources = [cell.source for cell in notebooks.code_cells(notebooks.read(path))]
    at = next(at for at, source in enumerate(sources) if task_id in notebooks.checks_in(source))
    return run_in_process(path), notebooks.checks_in(sources[at])[task_id], sources[at - 1]


def verdict_on(task_id, source):
    names, name, _ = solved(task_id)
    return check(task_id, as_a_cell(source, names)[name])


def verdict_with(task_id, old, new):
    source = solved(task_id)[2]
    assert old in source
    return verdict_on(task_id, source.replace(old, new))


RAISES = "    response.raise_for_status()\n"
DEPS = "List a Python package's dependencies. Use it when asked what one depends on."
FORMAT = "The repository as owner/name, for example 'psf/requests'."


def otherwise(statement):
    return f"    if response.status_code != 200:\n        {statement}\n"


@pytest.mark.parametrize(
    ("task_id", "old", "new"),
    [
        ("03.not_found", RAISES, otherwise("raise RuntimeError('The index is down')")),
        ("03.not_found", RAISES, otherwise("return {'error': f'Could not reach PyPI, so {package} was not found.'}")),
        ("03.not_found", RAISES, otherwise("return {'error': '索引暂时不可用'}")),
        ("04.stars", RAISES, otherwise("raise ValueError(response.status_code)")),
        ("04.stars", RAISES, otherwise("return {'error': 'Refused, and not by the rate limit.'}")),
        ("04.stars", RAISES, otherwise("return {'error': 'HTTP 403; you are still within the limit'}")),
        (
            "04.stars",
            ", follow_redirects=True)",
            ")\n    if response.status_code == 301:\n        response = github.get(response.headers['location'])",
        ),
        ("04.stars", '{"repo":', '{"asked": repo, "repo":'),
        ("01.description", DEPS, "Lists the dependencies of a Python package (flask, httpx, requests)."),
        ("01.description", DEPS, "查询包的依赖"),
        ("01.description", DEPS, "Nennt, was ein Paket braucht."),
        ("04.description", FORMAT, "The repository, in the format <owner>/<name>"),
        ("04.description", FORMAT, "仓库：所有者/名称"),
        (
            "09.key",
            'arguments["order"].strip().upper(), arguments["item"]',
            '[arguments["order"].strip().lower(), arguments["item"]]',
        ),
    ],
)
def test_right_answers_pass(task_id, old, new):
    verdict = verdict_with(task_id, old, new)
    assert verdict.status == "passed", verdict


@pytest.mark.parametrize(
    ("task_id", "old", "new", "the_input"),
    [
        ("02.parse", "    try:\n", "    function = functions[name]\n    try:\n", "'shout'"),
        ("03.lookalike", "name.lower()", "name", "'Pandas'"),
        ("03.not_found", RAISES, otherwise("return {'error': 'There is no such package.'}"), "503"),
        (
            "03.not_found",
            RAISES,
            otherwise("return {'error': f'{package} not found: {response.reason_phrase}'}"),
            "503",
        ),
        ("03.not_found", "== 404", "!= 200", "503"),
        ("04.description", FORMAT, "The repository, such as https://github.com/psf/requests", "repo"),
        (
            "07.repair",
            'message.get("tool_calls") or []',
            '(message["tool_calls"] if message["role"] == "assistant" else [])',
            "Noon.",
        ),
        (
            "07.repair",
            "[*lost(waiting), message]",
            'lost(waiting) + ([] if message.get("content") == "Noon." else [message])',
            "Noon.",
        ),
        ("04.stars", ' and response.headers.get("x-ratelimit-remaining") == "0"', "", "sample/blocked"),
        ("09.once", "if key in done", "if done.get(key)", "returns None"),
        ("10.anthropic", '== "tool_use"', '!= "text"', "'thinking'"),
        ("11.compare", "sorted(", "list(", "'q': False"),
        ("11.compare", "sorted(before.keys() & after.keys())", "[q for q in after if q in before]", "'q': False"),
    ],
)
def test_wrong_answers_fail_and_the_input_is_named(task_id, old, new, the_input):
    verdict = verdict_with(task_id, old, new)
    assert verdict.status == "failed" and the_input in verdict.details["When"], verdict


@pytest.mark.parametrize("task_id", STARTERS)
def test_every_version_of_a_starter_is_not_attempted_however_it_is_laid_out(task_id):
    for source in STARTERS[task_id]:
        laid_out = source.replace("    ", "\t").replace("):\n", "):  # my notes\n\n", 1)
        assert verdict_on(task_id, laid_out).status == "not attempted"


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.parametrize(("task_id", "awaited"), [("15.reads", "asyncio.gather"), ("15.settle", "run_call")])
def test_a_forgotten_await_is_named(task_id, awaited):
    assert verdict_with(task_id, f"await {awaited}", awaited).details["Likely cause"] == "An `await` is missing."
    gc.collect()  # so that Python's own warning comes in this test


def test_a_wrong_indentation_is_an_attempt():
    starter = STARTERS["04.every_call"][-1]
    verdict = verdict_on(
        "04.every_call", starter.replace("    answers.app", "        answers.app").replace("    ret", "        ret")
    )
    assert verdict.status == "failed" and "double(number=5), double(number=6)" in verdict.details["When"]


def test_half_written_work_fails_at_the_line_that_is_left():
    source = STARTERS["03.lookalike"][-1].replace("    raise", "    print('got', name)\n    raise")
    details = verdict_on("03.lookalike", source).details
    assert details["When"].startswith("lookalike('httpxx', [")
    assert details["Stopped at"] == "raise NotImplementedError  (in lookalike, line 3 of its cell)"
    assert details["Your code printed"] == "got httpxx"


def test_the_prints_are_those_of_the_input_that_failed():
    verdict = verdict_with("03.lookalike", "    if name.lower() in", "    print(name)\n    if name in")
    assert verdict.details["Your code printed"] == "Pandas"


def test_a_teachers_starters_file_from_an_earlier_release_still_works(tmp_path):
    (tmp_path / "starters.json").write_text(json.dumps({"04.every_call": "c48c365aa864"}))
    untouched, edited = (
        as_a_cell(source)["answer_calls"] for source in (STARTERS["04.every_call"][0], solved("04.every_call")[2])
    )
    assert is_untouched(untouched, "04.every_call", tmp_path / "starters.json") is True
    assert is_untouched(edited, "04.every_call", tmp_path / "starters.json") is False

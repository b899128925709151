"""Lessons 00 to 06 hold up when a learner changes the question, or does what the text says."""

import re

import openai
import pytest
from support import LESSONS, SOLUTIONS, run_in_process

from toolcourse import diagnose
from toolcourse.commands import notebooks
from toolcourse.connection.recording import SHIPPED, Recording
from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import local_openai, mounted

QUESTION = re.compile(r'"(?:What|Which) [^"\n]*\?"')
OTHER_QUESTIONS = {
    "no call": "What is a decorator?",
    "one call": "What is the latest version of rich?",
    "three calls": "What are the latest versions of httpx, rich and flask?",
    "a failed call": "What is the latest version of no-such-package-0000?",
}


@pytest.mark.parametrize("kind", OTHER_QUESTIONS)
@pytest.mark.parametrize(
    "path", [*LESSONS[:7], SOLUTIONS[0], *SOLUTIONS[2:5]], ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_another_question_raises_nothing(path, kind):
    names, changed = {"display": lambda *_: None}, 0
    for cell in notebooks.code_cells(notebooks.read(path)):
        source, count = QUESTION.subn(repr(OTHER_QUESTIONS[kind]), cell.source)
        changed += count
        exec(source, names)
    assert changed


@pytest.mark.parametrize(("kind", "calls"), [("no call", 0), ("one call", 1), ("three calls", 3)])
def test_lesson_04s_threaded_loop_answers_every_call_in_order(kind, calls):
    messages = [{"role": "user", "content": OTHER_QUESTIONS[kind]}]
    assert run_in_process(LESSONS[4])["run_loop_in_threads"](messages)
    asked = [call["id"] for call in messages[1].get("tool_calls", [])]
    assert len(asked) == calls and [result["tool_call_id"] for result in messages[2:-1]] == asked


@pytest.mark.parametrize("provider", ["ollama", "llamacpp"])
def test_lesson_06_mends_the_history_that_would_be_refused(provider):
    lesson = run_in_process(LESSONS[6])
    question, mended, *results = lesson["history"]
    whole = lesson["bad_reply"].model_dump(exclude_none=True)
    assert "not valid JSON" in results[3]["content"]
    assert [problem.rule for problem in diagnose([question, whole, *results], provider)] == ["unparsable_arguments"]
    with mounted(practice_app(provider)) as url, local_openai(url) as client:
        assert client.chat.completions.create(model="practice", messages=[question, mended, *results]).choices
        with pytest.raises(openai.APIStatusError):
            client.chat.completions.create(model="practice", messages=[question, whole, *results])


def test_lesson_06_shows_the_definition_that_the_recorded_model_was_given():
    exchanges = Recording.load(SHIPPED / "self_correction.json").exchanges.values()
    (tool,) = next(exchange["request"]["tools"] for exchange in exchanges if exchange["request"])
    assert run_in_process(LESSONS[6])["about"] == tool["function"]

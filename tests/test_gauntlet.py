import sys

import pytest
from support import SOLUTIONS, run_in_process

from toolcourse.checks.gauntlet import CASES, gauntlet, judge


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_finished_loop_passes(driver, case, stream):
    def loop(*arguments, **keywords):
        # Whole replies are also sent as streams.
        return driver(*arguments, **{"stream": stream} | keywords)

    assert judge(loop, case).fault is None


def test_the_gauntlet_survives_any_loop(monkeypatch):
    def spins(client, model, messages, tools):
        while True:
            pass

    def never_stops(client, model, messages, tools):
        while True:
            client.chat.completions.create(model=model, messages=messages)

    assert "30 requests" in judge(never_stops, CASES[0]).fault
    assert "SystemExit" in judge(lambda *_: sys.exit(), CASES[0]).fault
    assert len(gauntlet(lambda *_: "[scripted] That is everything.").failures) >= len(CASES) - 1
    monkeypatch.setattr("toolcourse.checks.gauntlet.trial.SECONDS", 0.1)
    card = gauntlet(spins)
    assert len(card.failures) == len(CASES) and "Not tried" in card.failures[-1].fault


def test_a_loop_that_runs_broken_arguments_as_empty_ones_fails():
    solution = run_in_process(SOLUTIONS[11])
    read_arguments = solution["read_arguments"]
    solution["read_arguments"] = lambda sent: read_arguments(sent) or {}
    assert [trial.case.name for trial in gauntlet(solution["my_loop"]).failures] == ["Malformed arguments"]

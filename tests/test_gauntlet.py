import sys

import pytest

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

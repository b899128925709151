import sys
from functools import cache

import pytest
from support import SOLUTIONS, as_a_cell

from toolcourse import check, run
from toolcourse.checks.gauntlet import CASES, gauntlet, judge
from toolcourse.commands import notebooks


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_finished_loop_passes(driver, case, stream):
    def loop(*arguments, **keywords):
        # Whole replies are also sent as streams.
        return driver(*arguments, **{"stream": stream} | keywords)

    assert judge(loop, case).fault is None


def test_a_loop_may_be_annotated_with_a_type_that_was_never_imported():
    def loop(*arguments, **keywords) -> NeverImported:  # noqa: F821
        return run(*arguments, **keywords)

    case = next(case for case in CASES if case.keywords)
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


@cache
def solution_source():
    cells = notebooks.code_cells(notebooks.read(SOLUTIONS[11]))
    return "\n".join(cell.source for cell in cells if not cell.source.startswith(("check(", "gauntlet(")))


def solution_with(old, new):
    assert solution_source().count(old) == 1
    return as_a_cell(solution_source().replace(old, new))["my_loop"]


@pytest.mark.parametrize(
    ("old", "new", "case", "says"),
    [
        (', "tools": [tool.schema for tool in tools]', "", "One call, then an answer", "doesn't offer the tools"),
        ("identity(tool, arguments) in written", "written", "Different payments are all made", "should have run"),
        (
            "approve(tool.name, arguments)",
            "approve(tool.name, {})",
            "A write is approved",
            "approve('send_payment', {})",
        ),
        (
            'error("permission_denied", "This was not approved.")',
            'json.dumps({"paid": 1250, "error": None})',
            "A write with nobody to approve it",
            "it was not run, and its result doesn't say so",
        ),
        (
            "range(max_rounds):\n        left",
            "range(max_rounds + 1):\n        left",
            "The model never stops",
            "5 requests, and max_rounds was 4",
        ),
        (
            'arguments = read_arguments(call["function"].get("arguments"))\n',
            'arguments = read_arguments(call["function"].get("arguments")) or {}\n',
            "Malformed arguments",
            "It ran get_time(), which should not have run",
        ),
        (
            "return str(value)",
            "return getattr(value, '__dict__', None) or str(value)",
            "A tool returns an object that holds an API key",
            "an API key",
        ),
    ],
)
def test_a_wrong_loop_fails_first_on_the_case_that_names_its_fault(old, new, case, says):
    first = gauntlet(solution_with(old, new)).failures[0]
    assert first.case.name == case and says in first.fault


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('error("permission_denied", "This was not approved.")', '"The user declined."'),
        (
            'error("permission_denied", "This was not approved.")',
            'json.dumps({"error": "用户拒绝了", "category": "permission_denied"})',
        ),
        (
            "    end = time.monotonic()",
            '    messages = [{"role": "system", "content": "Hi"}, *messages]\n    end = time.monotonic()',
        ),
        ("approve(tool.name, arguments)", "approve(name=tool.name, arguments=arguments)"),
    ],
)
def test_other_right_loops_pass(old, new):
    assert not gauntlet(solution_with(old, new)).failures


def test_a_failure_shows_the_prints_the_line_that_crashed_and_the_fragments(monkeypatch):
    loop = solution_with(
        '    function = fragment.get("function", {})',
        '    print("<b>got</b>", len(calls))\n    function = fragment["function"]',
    )
    card = gauntlet(loop)
    (failure,) = card.failures
    assert failure.evidence["Stopped at"].startswith('function = fragment["function"]  (in add_fragment, line')
    assert failure.evidence["Your code printed"] == "<b>got</b> 0\n<b>got</b> 1"
    assert '{"tool_calls": [{"index": 0, "extra_content"' in failure.evidence["The provider sent"]
    assert failure.evidence.items() <= check("12.gauntlet", loop).details.items()

    shown = []
    monkeypatch.setattr("toolcourse.checks.gauntlet.scorecard.display", lambda bundle, **_: shown.append(bundle))
    card._ipython_display_()
    assert all(words in shown[0]["text/html"] for words in ("&lt;b&gt;got", "in add_fragment", "extra_content"))

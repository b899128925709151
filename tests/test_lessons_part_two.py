"""What lessons 07 to 11 ask the reader to do, and Run All leaves undone."""

import json
from types import SimpleNamespace

import pytest
from support import LESSONS, run_in_process

from toolcourse import diagnose
from toolcourse.commands import notebooks


def run_cell(lesson, names, holding, *changes):
    """Run the one cell that holds this text, after replacing each (old, new) in it."""
    cells = notebooks.code_cells(notebooks.read(LESSONS[lesson]))
    (source,) = [cell.source for cell in cells if holding in cell.source]
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    exec(source, names)


def test_07_trims_whole_turns_and_keeps_the_system_message():
    names = run_in_process(LESSONS[7])
    trim, messages = names["trim"], [names["rule"], *names["conversation"]]
    assert trim(messages, 1) == [messages[0], messages[-1]]
    assert trim(messages, 2) == trim(messages, 9) == messages
    assert trim(messages[:1], 1) == messages[:1]


def test_08_streams_text_from_the_chosen_model(capsys):
    names = run_in_process(LESSONS[8])
    capsys.readouterr()
    run_cell(8, names, "flush=True", ("source = scripted(", "source = client  # "), ("pause = 0.06", "pause = 0"))
    pieces = capsys.readouterr().out.splitlines()[-1].split("|")
    assert len(pieces) > 5 and "".join(pieces).startswith("[stand-in]")


def test_09_sends_each_decision_back_to_the_model():
    names = run_in_process(LESSONS[9])
    assert "history" not in names  # nothing is sent while a call waits
    for approved, told, meetings in ((False, "not approved", 0), (True, '"booked"', 1), (True, "already booked", 1)):
        run_cell(9, names, "def decide")
        names["decide"](names["calls"][0], approved)
        run_cell(9, names, "still waiting")
        *_, result, answer = names["history"]
        assert told in result["content"] and told in answer.content
        assert not diagnose(names["history"])
        assert names["list_meetings"]().count(("Elm", "2027-03-02", "14:00")) == meetings


def test_09_stops_the_theft_in_both_ways_that_it_names():
    names = run_in_process(LESSONS[9])
    assert names["visited"] == []
    known = names["KNOWN_PAGES"][0]
    for url in (f"{known}?calendar=Oak", known):
        names["fetch_known_page"](url)
    assert names["visited"] == [known]

    run_cell(9, names, "leak = ")
    assert names["visited"] == [names["leak"]["url"]]
    run_cell(9, names, "leak = ", ("READS.add", "READS.discard"))
    assert names["visited"] == [] and "not approved" in names["audit"][-1]["result"]


@pytest.fixture
def ask_responses():
    names = run_in_process(LESSONS[10])

    def ask(functions=names["functions"], client=names["client"], **options):
        items = [names["question"]]
        answer = names["responses_loop"](client, names["model"], items, [names["flat_tool"]], functions, **options)
        return answer, [json.loads(item["output"]) for item in items if "output" in item]

    return ask


def test_10s_loop_answers_every_call(ask_responses):
    answer, results = ask_responses(store=False, reasoning={"effort": "low"})
    assert [result["name"] for result in results] == ["httpx", "requests"]
    assert all(result["version"] in answer for result in results)
    assert ask_responses(max_rounds=1) == (None, results)


def test_10s_loop_reports_a_failure_without_its_text(ask_responses):
    def failing(package):
        raise ConnectionError("key=sk-12345")

    answer, results = ask_responses({"get_pypi_info": failing})
    assert answer and results == [{"error": "The call failed with ConnectionError."}] * 2


def test_10s_loop_runs_nothing_from_a_cut_reply(ask_responses):
    call = SimpleNamespace(type="function_call", name="get_pypi_info", arguments='{"package": "rich"}', call_id="a")
    cut = SimpleNamespace(status="incomplete", output=[call])
    client = SimpleNamespace(responses=SimpleNamespace(create=lambda **_: cut))
    assert ask_responses(client=client) == (None, [])


def test_11_scores_questions_from_a_file(tmp_path, capsys):
    names = run_in_process(LESSONS[11])
    path = tmp_path / "mine.jsonl"
    path.write_text("\n".join(map(json.dumps, names["my_questions"][:2])), encoding="utf-8")
    names["my_results"] += map(names["try_question"], names["load_questions"](path))
    run_cell(11, names, "No results yet")
    assert "2 of 2 right, which is 100%.\nThe 95% interval is 34% to 100%." in capsys.readouterr().out

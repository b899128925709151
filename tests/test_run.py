import _thread
import asyncio
import copy
import datetime
import json
import shutil
import subprocess
import sys
import threading
from typing import Literal

import pytest
from support import QUESTION, ROOT, playing

from toolcourse import Tool, ToolError, diagnose, run, tool_call
from toolcourse.checks.gauntlet import CASES, gauntlet, judge
from toolcourse.checks.gauntlet.cases import call
from toolcourse.practice.server import refusal


def yes(name, arguments):
    return True


def outcomes(tools, *replies, messages=QUESTION, **keywords):
    with playing(*replies) as client:
        result = run(client, "m", messages, tools, **keywords)
    assert not diagnose(result.messages, "ollama")
    return result, [record.outcome for record in result.audit]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_run_passes_the_gauntlet(case, stream):
    def loop(*arguments, **keywords):
        # Whole replies are also sent as streams, except those that only make sense whole.
        return run(*arguments, **{"stream": stream and "status 200" not in case.name} | keywords)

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


def test_a_signature_becomes_a_schema_and_converts_its_arguments():
    async def plan(day: datetime.date, size: Literal["s", "m"] = "s", json: int | None = None):
        """Plan a day.

        Args:
            day: Which one.
        """
        await asyncio.sleep(0)
        return day.year

    function = Tool(plan).schema["function"]
    assert function["description"] == "Plan a day." and function["parameters"]["required"] == ["day"]
    assert function["parameters"]["properties"]["day"]["description"] == "Which one."
    result, seen = outcomes([plan], [tool_call("plan", {"day": day}) for day in ("2027-03-01", "soon")])
    assert seen == ["ok", "invalid_arguments"] and result.audit[0].result == "2027"


def test_a_hand_written_schema_refuses_undeclared_fields_unless_it_says_otherwise():
    for extra, outcome in (({}, "invalid_arguments"), ({"additionalProperties": True}, "ok")):
        tool = Tool(lambda **_: 1, name="f", parameters={"type": "object", "properties": {}} | extra)
        assert outcomes([tool], tool_call("f", {"x": 1}))[1] == [outcome]


def test_reads_overlap_and_writes_run_alone_in_order():
    together, log = threading.Barrier(8, timeout=10), []

    def read(n: int):
        together.wait()
        log.append("read")

    def write(n: int):
        log.append(n)

    asks = [*(tool_call("read", {"n": n}) for n in range(8)), *(tool_call("write", {"n": n}) for n in (2, 1, 3))]
    assert outcomes([read, Tool(write, writes=True)], asks, approve=yes)[1] == ["ok"] * 11
    assert log == ["read"] * 8 + [2, 1, 3]


def test_a_write_runs_once_across_runs_and_by_its_key():
    ran = []

    def pay(to: str, note: str = ""):
        ran.append(to)

    plain, keyed = Tool(pay, writes=True), Tool(pay, writes=True, key=lambda arguments: arguments["to"])
    denied, _ = outcomes([plain], tool_call("pay", {"to": "a"}))
    first, seen = outcomes([plain], tool_call("pay", {"to": "a"}), messages=denied.messages, approve=yes)
    assert seen == ["ok"]
    for tool, note, outcome in ((plain, "", "repeat"), (keyed, "x", "repeat"), (plain, "x", "ok")):
        asked = tool_call("pay", {"note": note, "to": "a"})
        assert outcomes([tool], asked, messages=first.messages, approve=yes)[1] == [outcome]
    assert ran == ["a", "a"]


@pytest.mark.parametrize("approve", [None, lambda *_: "no", lambda *_: 1 / 0])
def test_only_true_approves(approve):
    result, _ = outcomes([Tool(lambda: 1, name="pay", writes=True)], tool_call("pay", {}), approve=approve)
    assert (result.audit[0].ran, result.audit[0].outcome) == (False, "permission_denied")


def test_after_a_write_of_unknown_outcome():
    release = threading.Event()

    def pay(n: int):
        if n == 1:
            raise ToolError("Declined.")
        return release.wait(10) if n == 2 else 1 / 0

    asks = [call("pay", json.dumps({"n": n}), str(i)) for i, n in enumerate((1, 1, 3, 3, 2, 2, 4))]
    _, seen = outcomes([Tool(pay, writes=True, timeout=0.5)], asks, approve=yes)
    release.set()
    assert seen == ["tool_error", "tool_error", "outcome_unknown", "repeat", "outcome_unknown", "repeat", "busy"]


@pytest.mark.parametrize(
    "arguments",
    [
        '{"a": "' + "x" * 4_000_000 + '"}',
        '{"a": ' + "[" * 70 + "]" * 70 + "}",
        "[" * 10**5,
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\ud83d"}',
    ],
    ids=["long", "deep", "very deep", "nan", "infinite", "half a character"],
)
def test_outsize_and_unsound_arguments_are_refused(arguments):
    assert outcomes([Tool(lambda **_: 1, name="f", parameters={})], call("f", arguments))[1] == ["invalid_arguments"]


def test_a_secret_goes_to_the_log_alone(caplog):
    def leak():
        raise OSError("sk-123")

    result, _ = outcomes([leak], tool_call("leak", {}))
    assert "sk-123" in caplog.text and "sk-123" not in str(result.messages) + str(result.audit)


def test_a_provider_error_keeps_the_record_and_the_callers_list():
    messages = copy.deepcopy(QUESTION)
    result, seen = outcomes([Tool(lambda: 1, name="f")], tool_call("f", {}), refusal(500, "down"), messages=messages)
    assert (result.stop, result.answer, result.error.status_code, seen) == ("provider_error", None, 500, ["ok"])
    assert messages == QUESTION and len(result.messages) == 3


def test_keywords_mean_what_they_do_in_create():
    with playing() as client:
        run(
            client, "m", QUESTION, [], temperature=0, extra_body={"thinking": {}}, extra_headers={"X-A": "1"}, timeout=5
        )
        with pytest.raises(TypeError, match="extra_body"):
            run(client, "m", QUESTION, [], thinking={})
    assert client.sent == [{"model": "m", "messages": QUESTION, "stream": False, "temperature": 0, "thinking": {}}]


def test_a_forced_choice_holds_for_one_round_and_strict_is_passed_on():
    with playing(tool_call("f", {})) as client:
        run(client, "m", QUESTION, [Tool(lambda: 1, name="f", strict=True)], tool_choice="required")
    assert [request["tool_choice"] for request in client.sent] == ["required", "auto"]
    assert client.sent[0]["tools"][0]["function"]["strict"] is True


def test_call_markup_is_not_an_answer_unless_it_is_quoted():
    for text, stop in (("One moment. <tool_call>{}", "call_in_text"), ("Qwen writes `<tool_call>`.", "answered")):
        assert outcomes([], {"content": text})[0].stop == stop


def test_an_interrupt_returns_while_the_tool_still_runs():
    release, ran = threading.Event(), []

    def hang():
        _thread.interrupt_main()
        release.wait(20)
        ran.append("hang")

    pay = Tool(lambda: ran.append("pay"), name="pay", writes=True)
    with pytest.raises(KeyboardInterrupt):
        outcomes([hang, pay], [tool_call("hang", {}), tool_call("pay", {})], approve=yes)
    assert ran == []
    release.set()


def test_the_copied_folder_works_alone_and_exits_despite_a_hung_tool(tmp_path):
    shutil.copytree(ROOT / "src" / "toolcourse" / "loop", tmp_path / "loop")
    script = """
import sys, threading, openai, loop
client = openai.OpenAI(api_key="x", base_url=sys.argv[1], http_client=openai.DefaultHttpxClient(trust_env=False))
hang = loop.Tool(lambda: threading.Event().wait(), name="hang", timeout=0.05)
print(loop.run(client, "m", [{"role": "user", "content": "?"}], [hang]).answer, "toolcourse" in sys.modules)
"""
    with playing(tool_call("hang", {})) as client:
        done = subprocess.run(
            [sys.executable, "-c", script, str(client.base_url)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert (done.stdout.strip(), done.stderr) == ("Done. False", "")

"""Requests, replies and limits. `talk` and `driver` run each test through `run` and through `arun`."""

import copy
import json
import shutil
import subprocess
import sys
import threading
import time
from functools import partial

import openai
import pydantic
import pytest
from support import QUESTION, ROOT, playing, through_arun

from toolcourse import Tool, run, tool_call
from toolcourse.checks.gauntlet.case import call
from toolcourse.checks.gauntlet.cases.streams import opening, piece
from toolcourse.connection.recording import Recording
from toolcourse.examples import PYPI_TOOL, pypi_lookup
from toolcourse.practice.script import play
from toolcourse.practice.server import Response, async_twin, local_http, local_openai, mounted, refusal
from toolcourse.practice.stream import as_events

F, ASK_F = Tool(lambda city="nowhere": city, name="f"), tool_call("f", {})


def counted(message, total=None):
    choice = {"message": message, "finish_reason": "stop"}
    usage = total and {"prompt_tokens": total - 1, "completion_tokens": 1, "total_tokens": total}
    return Response(200, {"choices": [choice], "usage": usage})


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
def test_outsize_and_unsound_arguments_are_refused(talk, arguments):
    assert talk([Tool(lambda **_: 1, name="f", parameters={})], call("f", arguments)).outcomes == ["invalid_arguments"]


@pytest.mark.parametrize(
    "deltas",
    [
        [opening("a", "{}", "f", index=0), piece('{"city": ', index=0), piece('"Oslo"}', index=0)],
        [opening("a", "{}", "f", index=0), opening("a", '{"city": "Oslo"}', "f", index=0)],
        [opening("a", "{}", "f"), piece('{"city": "Oslo"}', "f")],
        [opening("a", {}, "f", index=0), piece('{"city": "Oslo"}', index=0)],
        [opening("a", "", "f", index=0), piece('{"city": ', id="b", index=0), piece('"Oslo"}', id="c", index=0)],
        [opening("a", '{"city": ', "f"), piece('"Oslo"}', id="b")],
        [opening(n, text, "f", index=0) for n, text in zip("abc", ["", '{"city": ', '"Oslo"}'], strict=True)],
        [opening(n, text, "f", index=0) for n, text in zip("abc", ["{}", '{"city": ', '"Oslo"}'], strict=True)],
        [opening("a", "", "f", index=0), piece('{"city": "Oslo"}', index=1)],
        [piece("", id="a", index=0), piece('{"city": "Oslo"}', "f", index=0)],
    ],
)
def test_odd_fragments_make_one_call_with_the_models_arguments(talk, deltas):
    result = talk([F], as_events(deltas, "tool_calls"), stream=True)
    assert [(record.id, record.result) for record in result.audit] == [("a", "Oslo")]


def test_a_stream_that_goes_wrong_runs_nothing_and_gives_its_cause(talk):
    start, cut = opening("a", "", "f", index=0), {"choices": [{"delta": {}, "finish_reason": "length"}]}
    assert talk([F], as_events([start, cut], "stop"), stream=True).outcomes == ["cut_off"]
    dropped = as_events([start], None)
    dropped.dropped = True
    result = talk([F], dropped, stream=True)
    assert result.outcomes == ["cut_off"] and isinstance(result.error, openai.APIConnectionError)
    result = talk([F], as_events([start, {"choices": [], "object": "error", "message": "Too long"}], None), stream=True)
    assert (result.stop, result.audit) == ("provider_error", []) and "Too long" in str(result.error)


def test_two_whole_calls_at_one_index_stay_two(talk):
    deltas = [opening("a", "{}", "f", index=0), opening("b", '{"city": "Oslo"}', "f", index=0)]
    result = talk([F], as_events(deltas, "tool_calls"), stream=True)
    assert [record.result for record in result.audit] == ["nowhere", "Oslo"]


@pytest.mark.parametrize(
    "text",
    [
        "One moment. <tool_call>{}",
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function",
        "<｜DSML｜function_calls>",
        "[TOOL_CALLS]f[ARGS]{}",
        '<|python_tag|>{"name": "f"}',
        "<function=f>{}</function>",
        "<|channel|>commentary to=functions.f <|constrain|>json",
        "<minimax:tool_call>",
        "<|tool_call>call:f{}<tool_call|>",
        "<|START_ACTION|>[]",
        '<function_calls><invoke name="f">',
        "```tool_code\nf()\n```",
        "```xml\n<tool_call>{}</tool_call>\n```",
        '{"name": "f", "parameters": {"city": "Oslo"}}',
        '```json\n[{"name": "f", "arguments": {}}]\n```',
        '[f(city="Oslo")]',
    ],
)
def test_a_call_in_the_text_is_not_an_answer(talk, text):
    result = talk([F], {"content": text})
    assert (result.stop, result.answer) == ("call_in_text", None)


@pytest.mark.parametrize(
    "text",
    [
        "Qwen writes `<tool_call>`.",
        "Like this:\n```\n<tool_call>{}</tool_call>\n```\nSee?",
        '{"name": "Ada", "arguments": ["for", "against"]}',
        "[note(s)]",
        "[1, 2]",
    ],
)
def test_an_answer_that_only_looks_like_a_call_is_an_answer(talk, text):
    assert talk([F], {"content": text}).answer == text


@pytest.mark.parametrize("stream", [False, True])
def test_on_text_gets_the_text_in_the_callers_thread(talk, stream):
    pieces, threads = [], set()

    def on_text(piece):
        pieces.append(piece)
        threads.add(threading.current_thread())

    reply = {"content": "A rather long answer.", "reasoning_content": "Hidden."}
    result = talk([F], ASK_F, reply, stream=stream, on_text=on_text)
    assert "".join(pieces) == result.answer == reply["content"]
    assert (len(pieces) > 1, threads) == (stream, {threading.current_thread()})


def test_a_server_that_was_asked_for_a_stream_may_send_something_else(talk):
    page = Response(200, b"<html>Sign in</html>", {"content-type": "text/html"})
    for response, says in ((Response(200, {"error": {"message": "No quota"}}), "No quota"), (page, "Sign in")):
        result = talk([], response, stream=True)
        assert result.stop == "provider_error" and says in str(result.error)
    mislabelled = Response(200, as_events([{"content": "Hi"}], "stop").body)
    for response in (counted({"content": "Hi"}), mislabelled):
        pieces = []
        assert talk([], response, stream=True, on_text=pieces.append).answer == "Hi" and pieces == ["Hi"]


@pytest.mark.parametrize("stream", [False, True])
def test_cut_text_is_shown_but_is_no_answer(talk, stream):
    pieces = []
    result = talk([], {"content": "It is 12", "finish_reason": "length"}, stream=stream, on_text=pieces.append)
    assert ("".join(pieces), result.stop, result.answer) == ("It is 12", "cut_off", None)


def test_usage_is_summed_and_none_where_nothing_is_reported(talk):
    asks, answers = {"tool_calls": [ASK_F]}, {"content": "Done."}
    usage = talk([F], counted(asks, 10), counted(asks), counted(answers, 30)).usage
    assert (usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) == (38, 2, 40)
    assert talk([F], counted(answers)).usage is None
    assert talk([F], ASK_F, stream=True).usage == talk([F], ASK_F).usage is not None


@pytest.mark.parametrize(("budget", "requests"), [(0, 0), (10, 1), (11, 2), (20, 2)])
def test_no_request_is_sent_once_the_budget_is_used(talk, budget, requests):
    result = talk([F], *[counted({"tool_calls": [ASK_F]}, 10)] * 9, token_budget=budget)
    assert (result.stop, len(result.sent)) == ("token_budget", requests)


def test_a_budget_holds_without_counts_and_never_hides_an_answer(talk):
    result = talk([F], *[counted({"tool_calls": [ASK_F]})] * 9, token_budget=300)
    assert result.stop == "token_budget" and 1 < len(result.sent) < 5
    assert talk([F], counted({"content": "Yes."}, 99), token_budget=5).answer == "Yes."


def test_a_provider_error_keeps_the_record_and_the_callers_list(talk):
    messages = copy.deepcopy(QUESTION)
    result = talk([F], ASK_F, refusal(500, "down"), messages=messages)
    assert (result.stop, result.answer, result.error.status_code) == ("provider_error", None, 500)
    assert result.outcomes == ["ok"] and messages == QUESTION and len(result.messages) == 3


@pytest.mark.parametrize(("status", "failures", "stop", "requests"), [
    (429, 2, "answered", 3), (503, 3, "provider_error", 3), (400, 1, "provider_error", 1),
])  # fmt: skip
def test_passing_faults_are_retried_as_the_client_allows(driver, status, failures, stop, requests):
    with playing(*[Response(status, {}, {"retry-after": "0"})] * failures) as client:
        result = driver(client.with_options(max_retries=2), "m", QUESTION, [])
    assert (result.stop, len(client.sent), result.error is None) == (stop, requests, stop == "answered")


def test_no_retry_starts_after_the_deadline(driver):
    with playing(*[Response(503, {}, {"retry-after": "0.6"})] * 3) as client:
        result = driver(client.with_options(max_retries=2), "m", QUESTION, [], deadline=0.4)
        time.sleep(0.5)
    assert (result.stop, len(client.sent)) == ("deadline", 1)


def test_nothing_starts_once_the_deadline_has_passed_in_approve(talk):
    pay = Tool(lambda n: 1, name="pay", writes=True)
    asks = [tool_call("pay", {"n": 1}), ASK_F, tool_call("pay", {"n": 2})]
    result = talk([pay, F], asks, approve=lambda *_: time.sleep(0.6) or True, deadline=0.5)
    assert (result.stop, result.outcomes, len(result.sent)) == ("deadline", ["deadline"] * 3, 1)


def test_keywords_mean_what_they_do_in_create(talk):
    extras = {"extra_body": {"thinking": {}}, "extra_headers": {"X-A": "1"}, "timeout": 5, "seed": openai.omit}
    assert talk([], temperature=0, deadline=None, **extras).sent == [
        {"model": "m", "messages": QUESTION, "stream": False, "temperature": 0, "thinking": {}}
    ]
    assert "stream_options" not in talk([], stream=True, stream_options=openai.omit).sent[0]


def test_a_pydantic_class_can_be_the_response_format(talk):
    class City(pydantic.BaseModel):
        name: str

    result = talk([], {"content": '{"name": "Oslo"}'}, response_format=City)
    assert result.sent[0]["response_format"]["json_schema"]["schema"]["required"] == ["name"]
    assert City.model_validate_json(result.answer).name == "Oslo"


def test_a_forced_choice_holds_for_one_round(talk):
    assert [request["tool_choice"] for request in talk([F], ASK_F, tool_choice="required").sent] == ["required", "auto"]


@pytest.mark.parametrize(
    ("keywords", "says"),
    [
        ({"thinking": {}}, "extra_body"),
        ({"approve": True}, '"later"'),
        ({"approve": lambda call: True}, "a name and its arguments"),
        ({"approve": "Later"}, '"later"'),
        ({"decisions": {"a": "no"}}, "True or False"),
        ({"decisions": ["a"]}, "True or False"),
        ({"max_rounds": None}, "needs a limit"),
        ({"deadline": "60"}, "a number"),
        ({"on_text": "print"}, "a function"),
        ({"metadata": {1, 2}}, "not JSON"),
        ({"messages": "Hello"}, "list of messages"),
    ],
)
def test_a_mistake_in_the_call_is_named(talk, keywords, says):
    with pytest.raises(TypeError, match=says):
        talk([], **keywords)


def test_the_wrong_kind_of_client_or_callback_points_to_the_other_function():
    async def approve(name, arguments):
        return True

    pay = Tool(lambda: 1, name="pay", writes=True)
    with playing(tool_call("pay", {})) as client:
        with pytest.raises(TypeError, match="arun"):
            run(async_twin(client), "m", QUESTION, [])
        for keywords in ({"approve": approve}, {"on_text": approve}, {"approve": lambda *both: approve(*both)}):
            with pytest.raises(TypeError, match="arun"):
                run(client, "m", QUESTION, [pay], **keywords)
    with playing(tool_call("pay", {})) as client:
        assert through_arun(client, "m", QUESTION, [pay], approve=approve).audit[0].ran


def test_an_admin_key_in_the_environment_is_never_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-admin")
    seen = []
    hooks = {"request": [lambda request: seen.append(request.headers.get("authorization"))]}
    with playing() as server:
        for key in ("", "mine", lambda: "fetched"):
            http = openai.DefaultHttpxClient(trust_env=False, event_hooks=hooks)
            run(openai.OpenAI(api_key=key, base_url=server.base_url, http_client=http), "m", QUESTION, [])
    assert seen == ["Bearer mine", "Bearer fetched"]


def test_azures_client_finds_its_deployment():
    paths = []
    with mounted(lambda request: paths.append(request.path) or play(request.body, "Hi")) as url:
        http = openai.DefaultHttpxClient(trust_env=False)
        client = openai.AzureOpenAI(api_key="x", api_version="1", azure_endpoint=url, http_client=http)
        assert run(client, "mine", QUESTION, []).stop == "answered"
    assert paths == ["/openai/deployments/mine/chat/completions?api-version=1"]


def test_a_streamed_run_recorded_by_version_1_replays(driver):
    recording = Recording.load(ROOT / "tests" / "released" / "streamed_run.json")
    asked = [{"role": "user", "content": "What are the latest versions of httpx and requests?"}]
    with mounted(partial(recording.replay, way_out="record again")) as url:
        tool = Tool(pypi_lookup(local_http(url + "/pypi")), **PYPI_TOOL["function"])
        result = driver(local_openai(url), "practice", asked, [tool], stream=True)
    assert result.stop == "answered" and [json.loads(r.result)["name"] for r in result.audit] == ["httpx", "requests"]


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

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcourse import diagnose
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.history import first_refusal
from toolcourse.history.request_rules import PROVIDERS
from toolcourse.practice.refusals import refuse

ASK = user("?")


def with_arguments(arguments):
    message = asking("a")
    message["tool_calls"][0]["function"]["arguments"] = arguments
    return [ASK, message, result("a")]


@pytest.mark.parametrize(
    ("history", "found"),
    [
        ([ASK, asking("a", "b"), result("b"), result("a"), asking("a"), result("a")], []),
        ([ASK, result("a")], [(1, "orphan_result")]),
        ([ASK, asking("a", "b"), result("a"), ASK], [(1, "unanswered_call")]),
        ([ASK, asking("a")], [(1, "unanswered_call")]),
        ([ASK, asking("a"), result("x")], [(2, "result_id")]),
        ([ASK, asking("a", "b"), result("x"), result("y")], [(2, "result_id"), (3, "result_id")]),
        ([ASK, asking("a", "b"), ASK, result("a"), result("b")], [(2, "intruder")]),
        ([ASK, asking("a"), ASK, ASK, result("a")], [(2, "intruder")]),
        ([ASK, asking("a"), "Be brief.", result("a")], [(2, "intruder")]),
        ([ASK, asking("a"), ASK, result("x")], [(1, "unanswered_call"), (3, "orphan_result")]),
        ([ASK, asking("a"), result("x"), result("a")], [(2, "orphan_result")]),
        ([ASK, asking("a"), user("Never mind.")], [(1, "unanswered_call")]),
        ([ASK, asking("a"), user("Is it 12:00?")], [(1, "unanswered_call")]),
        ([ASK, asking("a"), user("12:00")], [(1, "unanswered_call")]),
        ([ASK, asking("a"), user('{"time": "12:00"}')], [(2, "disguised_result")]),
        ([ASK, asking("a", "b"), ASK, result("a"), ASK, result("b")], [(2, "intruder")]),
        ([ASK, asking("a"), {"time": "12:00"}], [(2, "disguised_result")]),
        ([ASK, asking("a"), result("a"), result("a") | {"content": "More."}], [(3, "second_result")]),
        ([ASK, asking("a"), result("a"), result("a")], [(3, "second_result")]),
        ([ASK, asking("a", "a"), result("a")], [(1, "call_id")]),
        ([ASK, asking()], [(1, "empty_calls")]),
        ([ASK, asking("a"), result("a") | {"content": {"a": 1}}], [(2, "content")]),
        ([{"role": "human", "content": "?"}], [(0, "shape")]),
        (with_arguments({"a": 1}), [(1, "arguments_type")]),
        (with_arguments("{"), []),
    ],
)
def test_universal_rules(history, found):
    assert [(problem.index, problem.rule) for problem in diagnose(history)] == found


@pytest.mark.parametrize(
    "content",
    [[], [{"name": "README.md", "type": "file"}], [{"type": "text", "text": {"a": 1}}], [{"type": "reference"}], ["a"]],
)
def test_a_list_that_is_not_content_parts(content):
    history = [ASK, asking("a"), result("a") | {"content": content}]
    (problem,) = diagnose(history, "openai")
    assert problem.index == 2 and "json.dumps" in problem.repair and refuse({"messages": history}, "practice")


@pytest.mark.parametrize("history", [[ASK, "Noon.", ASK], [ASK, asking("a"), "Noon.", ASK]])
def test_a_bare_string_is_not_assumed_to_be_the_users_or_a_tools(history):
    (problem,) = diagnose(history)
    assert "the model said it" in problem.repair


@pytest.mark.parametrize(
    ("history", "says", "param"),
    [
        ([ASK, asking("a"), result("x")], "must be a response to a preceeding", "messages.[2].role"),
        ([ASK, asking("a", "b"), ASK, result("a"), result("b")], "response messages: a, b", "messages"),
        ([ASK, asking("a"), result("a") | {"role": "user"}], "response messages: a", "messages"),
        ([ASK, asking("a"), asking("a"), result("a")], "response messages: a", "messages"),
        ([ASK, result("a"), asking("a")], "must be a response to a preceeding", "messages.[1].role"),
        ([ASK, asking("a"), *[result("a")] * 2], "'a', in messages[2] and messages[3].", "messages.[3].tool_call_id"),
        ([ASK, asking()], "Invalid 'messages[1].tool_calls': empty array", "messages[1].tool_calls"),
    ],
)
def test_the_practice_server_answers_with_the_symptom_as_a_provider_does(history, says, param):
    error = refuse({"messages": history}, "practice").body["error"]
    assert says in error["message"] and error["param"] == param


def test_deepseeks_words_for_a_message_between_call_and_result():
    error = refuse({"messages": [ASK, asking("a"), ASK, result("a")]}, "deepseek").body["error"]
    assert "insufficient tool messages" in error["message"]
    assert (error["code"], error["param"]) == ("invalid_request_error", None)


def test_a_long_report_is_cut_but_the_list_is_whole():
    problems = diagnose([ASK, asking("a"), result("x")] * 50)
    assert len(problems) == 50 and str(problems).count("Repair:") == 20 and "30 more" in str(problems)


KEYS = st.sampled_from(["role", "content", "tool_calls", "tool_call_id", "id", "function", "name", "arguments", "type"])
LEAVES = st.none() | st.integers() | st.sampled_from(["user", "assistant", "tool", "a", "", "{}"])
JUNK = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=15)


@given(st.lists(JUNK, min_size=1, max_size=4), JUNK)
def test_junk_gets_problems_and_not_a_crash(messages, tools):
    from toolcourse import step_through

    for problem in diagnose({"messages": messages, "tools": tools, "tool_choice": tools}, "deepseek"):
        assert problem.index in (None, *range(len(messages)))
    stepper = step_through(messages).children[1]
    for position in range(len(stepper.steps)):
        stepper.controls.slider.value = position
        assert f"Step {position + 1} " in stepper.view.value


@given(st.lists(JUNK, min_size=1, max_size=4), JUNK, st.sampled_from([None, *PROVIDERS]))
def test_whatever_is_refused_has_a_cause(messages, options, provider):
    request = {"messages": messages, "tools": options, "tool_choice": options, "response_format": options}
    assert bool(first_refusal(request, provider)) == bool(diagnose(request, provider))


IDS = st.sampled_from(["a", "b", "c", None])
PIECES = st.one_of(
    st.lists(IDS, max_size=3).map(lambda ids: asking(*ids)),
    IDS.map(result),
    IDS.map(result),
    IDS.map(lambda call_id: result(call_id) | {"role": "user"}),
    st.sampled_from([ASK, user("12"), {"role": "assistant", "content": "Noon."}, {"role": "assistant"}, None, "text"]),
)


@given(st.lists(PIECES, min_size=1, max_size=8))
def test_any_jumble_of_calls_and_results_has_a_cause_if_and_only_if_it_is_refused(history):
    problems = diagnose(history)
    assert bool(first_refusal({"messages": history})) == bool(problems)
    assert all(problem.index in range(len(history)) for problem in problems)

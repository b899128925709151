import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage
from support import tool, toolcourse

from toolcourse import diagnose
from toolcourse.checks.tasks.support import asking, result, user

ASK = user("?")
TOOL = tool("get_time", "Tell the time.")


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
        ([ASK, asking("a"), result("x")], [(1, "unanswered_call"), (2, "orphan_result")]),
        ([ASK, asking("a"), result("a"), result("a")], [(3, "second_result")]),
        ([ASK, asking("a", "a"), result("a")], [(1, "repeated_id")]),
        ([ASK, asking()], [(1, "empty_calls")]),
        ([ASK, asking("a"), result("a") | {"content": {"a": 1}}], [(2, "content")]),
        ([ASK, {"role": "model", "parts": []}], [(1, "shape")]),
        ([{"role": "user", "content": [{"type": "tool_result"}]}], [(0, "shape")]),
        (with_arguments({"a": 1}), [(1, "arguments_type")]),
        (with_arguments("{"), []),
    ],
)
def test_universal_rules(history, found):
    assert [(problem.index, problem.rule) for problem in diagnose(history)] == found


def test_a_message_in_between_is_named():
    assert "messages[2] stands between" in diagnose([ASK, asking("a"), ASK, result("a")])[0].message


@pytest.mark.parametrize(
    ("provider", "request_fields", "rules"),
    [
        ("deepseek", {}, ["dropped_reasoning"]),
        ("deepseek", {"extra_body": {"thinking": {"type": "disabled"}}}, []),
        ("deepseek", {"reasoning_effort": "none", "tool_choice": "required"}, []),
        ("deepseek", {"tools": []}, []),
        ("deepseek", {"tool_choice": "required"}, ["forced_while_thinking", "dropped_reasoning"]),
        ("practice", {}, []),
        ("openai", {"thinking": {"type": "enabled"}}, ["unknown_field"]),
        ("openai", {"model": "gpt-5.6-luna"}, ["tools_with_reasoning"]),
        ("ollama", {"messages": with_arguments("{")}, ["unparsable_arguments"]),
        (None, {"tools": [tool("get.time", "")]}, ["tool_name"]),
        (None, {"tools": [TOOL["function"]]}, ["shape"]),
        (None, {"tool_choice": {"type": "function", "function": {"name": "other"}}}, ["unknown_choice"]),
    ],
)
def test_rules_of_requests_and_providers(provider, request_fields, rules):
    request = {"model": "m", "messages": [ASK, asking("a"), result("a")], "tools": [TOOL]} | request_fields
    assert [problem.rule for problem in diagnose(request, provider)] == rules


def test_every_form_of_input_gives_the_same_problems(tmp_path):
    history = [user("é?"), asking("a"), result("x")]
    text = json.dumps({"messages": history}, ensure_ascii=False)
    forms = [text, "\ufeff" + text, [history[0], ChatCompletionMessage.model_validate(history[1]), history[2]]]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (path := tmp_path / f"{encoding}.json").write_text(text, encoding=encoding)
        forms += [path, str(path)]
    assert all(diagnose(form) == diagnose(history) != [] for form in forms)
    shown = toolcourse("diagnose", path)
    assert shown.returncode == 1 and "messages[2]" in shown.stdout and "Repair" in shown.stdout


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("[{'role': 'user'}]", "line 1, column 3"),
        ("gone.json", "neither JSON nor a file"),
        (ASK, "whole history"),
        ("[" * 10**6, "too deeply"),
    ],
    ids=range(4),
)
def test_bad_input_names_the_cause(source, says):
    with pytest.raises(ValueError, match=says):
        diagnose(source)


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

"""Each provider's refusals are found under its name, and what it accepts raises no alarm."""

import openai
import pytest
from support import tool

from toolcourse import diagnose
from toolcourse.checks.tasks.support.messages import asking, result, user

ASK, ID = user("?"), "abcdefgh9"
TOOL = tool("get_time", "Tell the time.")
NAMED = {"type": "function", "function": {"name": "get_time"}}
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
ANSWER = {"role": "assistant", "content": "Noon."}
OFF = {"extra_body": {"thinking": {"type": "disabled"}}}


def turn(call_id=ID, call=None, arguments="{}", **fields):
    message = asking(call_id, **fields)
    message["tool_calls"][0]["function"]["arguments"] = arguments
    message["tool_calls"][0] |= call or {}
    return {"messages": [ASK, message, result(call_id)]}


def strict(required=None, closed=True, **properties):
    made = tool("get_time", "", required, **properties)
    made["function"]["strict"] = True
    made["function"]["parameters"]["additionalProperties"] = not closed
    return made


def image_result():
    return {"messages": [ASK, asking(ID), result(ID) | {"content": [{"type": "image_url", "image_url": {"url": ""}}]}]}


def found(provider, fields):
    request = {"model": "m", "messages": [ASK], "tools": [TOOL]} | fields
    return [problem.rule for problem in diagnose(request, provider)]


@pytest.mark.parametrize(
    ("provider", "fields", "rule"),
    [
        (None, {"tools": [tool("get.time", "")]}, "tool_name"),
        (None, {"tools": [TOOL["function"]], "tool_choice": NAMED}, "shape"),
        (None, {"tool_choice": {"type": "function", "function": {"name": "other"}}}, "unknown_choice"),
        (None, {"tool_choice": "get_time"}, "unknown_choice"),
        ("practice", {"messages": [ASK, result("a")]}, "orphan_result"),
        ("practice", {"messages": [ASK, asking("a")]}, "unanswered_call"),
        ("practice", {"messages": [ASK, asking()]}, "empty_calls"),
        ("deepseek", turn(), "dropped_reasoning"),
        ("deepseek", {"messages": [ASK, ANSWER, ASK]}, "dropped_reasoning"),
        ("deepseek", {"tool_choice": "required"}, "forced_while_thinking"),
        (
            "deepseek",
            {"tool_choice": NAMED, "reasoning_effort": "none", "thinking": {"type": "enabled"}},
            "forced_while_thinking",
        ),
        ("deepseek", {"messages": [{"role": "developer", "content": "Hi."}, ASK]}, "refused_role"),
        ("deepseek", {"response_format": {"type": "json_schema"}}, "response_format"),
        ("deepseek", {"tools": [TOOL, TOOL]}, "repeated_name"),
        ("deepseek", {"tools": [strict([], a={"type": "string"})]}, "strict_required"),
        ("deepseek", {"tools": [strict(closed=False)]}, "strict_open"),
        ("deepseek", {"tools": [strict(a={"type": "string", "maxLength": 3})]}, "strict_keyword"),
        ("deepseek", {"tools": [strict(a={"type": "string", "format": "date"})]}, "strict_keyword"),
        ("deepseek", {"tools": [strict(a={"type": ["array", "null"]})]}, "strict_keyword"),
        ("openai", {"model": "gpt-6-astra"}, "responses_only"),
        ("openai", {"model": "gpt-6.1-terra"}, "responses_only"),
        ("openai", {"model": "gpt-6.3-astra"}, "responses_only"),
        ("openai", {"model": "gpt-6-sol"}, "tools_with_reasoning"),
        ("openai", {"model": "gpt-5.6-luna"}, "tools_with_reasoning"),
        ("openai", {"model": "gpt-5.4-mini", "reasoning_effort": "low"}, "tools_with_reasoning"),
        ("openai", {"model": "gpt-4o-mini", "reasoning_effort": "low"}, "unknown_field"),
        ("openai", OFF, "unknown_field"),
        ("openai", {"tool_chioce": "auto"}, "unknown_field"),
        ("openai", turn(call={"type": None}), "no_type"),
        ("openai", {"tools": [{"function": TOOL["function"]}]}, "no_type"),
        ("openai", {"tool_choice": "any"}, "unknown_choice"),
        ("openai", {"tool_choice": {"type": "function", "name": "get_time"}}, "unknown_choice"),
        ("openai", image_result(), "refused_part"),
        ("openai", turn("x" * 41), "id_form"),
        ("openai", {"tools": [strict(a={"type": "object"})]}, "strict_open"),
        ("gemini", turn() | {"model": "gemini-3-flash-preview"}, "dropped_signature"),
        ("gemini", OFF, "unknown_field"),
        ("gemini", {"tools": [tool("1st", "")]}, "tool_name"),
        ("ollama", turn(arguments="{"), "unparsable_arguments"),
        ("ollama", turn(arguments="[]"), "unparsable_arguments"),
        ("ollama", {"messages": [ASK, {"role": "assistant", "reasoning": "Hm."}, ASK]}, "only_reasoning"),
        ("llamacpp", turn(arguments='{"a": '), "unparsable_arguments"),
        ("vllm", turn(arguments=""), "unparsable_arguments"),
        ("mistral", turn(reasoning_content="Hm."), "refused_field"),
        ("mistral", turn("call_12345678"), "id_form"),
        ("mistral", OFF, "unknown_field"),
        ("mistral", {"messages": [ASK, asking(ID, ID.upper()), result(ID)]}, "unanswered_call"),
        ("groq", turn(annotations=None), "refused_field"),
        ("groq", OFF, "unknown_field"),
    ],
)
def test_refused(provider, fields, rule):
    assert found(provider, fields) == [rule]


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        (None, {"tools": openai.omit, "tool_choice": openai.NOT_GIVEN}),
        (None, {"messages": [ASK, ANSWER | {"tool_calls": openai.omit}]}),
        ("practice", turn()),
        ("deepseek", turn() | {"tools": openai.omit, "tool_choice": openai.omit}),
        ("deepseek", turn() | OFF),
        ("deepseek", {"tools": [strict(), tool("other", "")]}),
        ("deepseek", turn() | {"reasoning_effort": "none", "tool_choice": "required"}),
        ("deepseek", turn(reasoning_content="") | {"temperature": 0, "parallel_tool_calls": False}),
        ("deepseek", {"tools": [strict(a={"anyOf": [{"type": "array"}, {"type": "null"}]}, b={"format": "uuid"})]}),
        ("openai", {"model": "gpt-4o-mini", "reasoning_effort": openai.omit, "extra_body": {"thinking": openai.omit}}),
        ("openai", {"model": "gpt-5.5", "stream": True, "timeout": 5}),
        ("openai", {"model": "gpt-6-luna", "reasoning_effort": "none"}),
        ("openai", {"model": "gpt-6-astra", "tools": []}),
        ("openai", {"tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [NAMED]}}}),
        ("openai", turn("x" * 40) | {"tools": [NAMED]}),
        ("gemini", turn(call=SIGNED)),
        ("gemini", turn() | {"model": "gemini-2.5-pro"}),
        ("gemini", {"messages": [*turn()["messages"], ANSWER, ASK]}),
        ("gemini", {"tools": [tool("clock.get:time", "")]}),
        ("ollama", {"messages": [ASK, result("a")]}),
        ("ollama", {"messages": [ASK, ANSWER | {"tool_calls": []}, ASK]}),
        ("ollama", {"tool_choice": "whatever"} | OFF),
        ("llamacpp", {"tool_choice": {"type": "function", "name": "other"}} | OFF),
        ("vllm", OFF),
        ("openrouter", turn("0") | OFF),
        ("mistral", turn(call={"type": None}) | {"tool_choice": "any"}),
        ("mistral", {"messages": turn(content=[{"type": "thinking", "thinking": []}])["messages"] * 2}),
        ("groq", turn(arguments="null")),
    ],
)
def test_accepted(provider, fields):
    assert found(provider, fields) == []


def test_only_the_first_of_parallel_calls_needs_a_signature():
    message = asking("a", "b")
    message["tool_calls"][0] |= SIGNED
    assert diagnose([ASK, message, result("a"), result("b")], "gemini") == []


def test_a_message_rebuilt_by_hand_is_one_problem_however_much_it_lost():
    assert found("deepseek", {"messages": [ASK, {"role": "assistant", "content": None}, result("a")]}) == [
        "dropped_calls"
    ]


def test_an_all_clear_says_whose_rules_were_tried():
    assert "the common rules. Name a provider" in str(diagnose([ASK]))
    assert str(diagnose([ASK], "deepseek")) == "No problems found under the rules known for deepseek."
    assert "None are known for custom" in str(diagnose([ASK], "custom"))
    assert "Most other providers would refuse it" in str(diagnose([ASK, result("a")], "ollama"))


def test_an_all_clear_points_to_deepseek_when_thinking_is_set_and_reasoning_is_dropped():
    thinking = {"tools": [TOOL], "extra_body": {"thinking": {"type": "enabled"}}}
    problems = diagnose(turn() | thinking)
    assert problems == [] and 'provider="deepseek"' in str(problems)
    assert "deepseek" not in str(diagnose(turn(reasoning_content="Hm.") | thinking))

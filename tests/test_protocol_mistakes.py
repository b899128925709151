"""Lesson 10's own second requests, each with one mistake made in it."""

import copy
import json

import pytest
from support import LESSONS, run_in_process

from toolcourse.examples import PYPI_TOOL

DROP = object()
TEXT = {"type": "text", "text": "Here they are."}
NAMED = {"type": "function", "function": {"name": "get_pypi_info"}}
MANUAL = {"type": "enabled", "budget_tokens": 1024}


@pytest.fixture(scope="module")
def lesson():
    return run_in_process(LESSONS[10])


def send(lesson, protocol, changes):
    """`changes` maps a dotted path to a new value, to DROP, or to a function of the old value."""
    body = copy.deepcopy(lesson["wire"][protocol]["Request 2"])
    for path, new in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        holder = body
        for step in steps:
            holder = holder[step]
        if new is DROP:
            del holder[last]
        else:
            holder[last] = new(holder[last]) if callable(new) else new
    address = {"Responses": "/v1/responses", "Anthropic": "/v1/messages", "Gemini": lesson["GEMINI"]}[protocol]
    return lesson["http"].post(address, json=body)


def backwards(items):
    return items[::-1]


def apart(field):
    """Give each of the last message's results a message of its own."""
    return lambda messages: [*messages[:-1], *({"role": "user", field: [one]} for one in messages[-1][field])]


def answered_by_id(items):
    return [*items[:4], *(result | {"call_id": call["id"]} for call, result in zip(items[2:4], items[4:], strict=True))]


def strict(properties, required):
    return {"name": "f", "strict": True, "input_schema": {"properties": properties, "required": required}}


LETTERS = "abcdefghijklmnopqrstuvwxy"


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"tools.0": PYPI_TOOL}, "Missing required parameter: 'tools[0].name'."),
        ({"tools.0.type": DROP}, "'tools[0].type'"),
        ({"tools.0.name": "pypi.info"}, "Invalid 'tools[0].name': string does not match pattern"),
        ({"tools.0.parameters.required": []}, "including every key in properties. Missing 'package'"),
        ({"tools.0.parameters.additionalProperties": DROP}, "additionalProperties"),
        ({"tool_choice": NAMED}, "'tool_choice.name'"),
        ({"tool_choice": "any"}, "Invalid value: 'any'"),
        ({"reasoning_effort": "low"}, "Unknown parameter: 'reasoning_effort'."),
        ({"input": answered_by_id}, "No tool call found for function call output with call_id fc_"),
        ({"input.5": DROP}, "No tool output found for function call call_"),
        ({"input.4.call_id": DROP}, "'input[4].call_id'"),
        ({"input.4.output": json.loads}, "Invalid type for 'input[4].output'"),
        ({"input.2.arguments": json.loads}, "Invalid type for 'input[2].arguments'"),
        ({"input.4": {"role": "tool", "content": "{}"}}, "Invalid value: 'tool'"),
        ({"input.1": DROP}, "without its required 'reasoning' item: 'rs_"),
        ({"input": lambda items: items[:2]}, "without its required following item"),
        ({"input.1.encrypted_content": "edited"}, "could not be verified"),
    ],
)
def test_responses_refuses(lesson, changes, says):
    response = send(lesson, "Responses", changes)
    error = response.json()["error"]
    assert (response.status_code, error["type"]) == (400, "invalid_request_error") and says in error["message"]


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"tools.0.type": "function"}, "Input tag 'function'"),
        ({"tools.0.input_schema": DROP}, "input_schema: Field required"),
        ({"tools.0.parameters": {}}, "parameters: Extra inputs are not permitted"),
        ({"tools.0.name": "pypi.info"}, "String should match pattern"),
        ({"tools": [strict({}, [])] * 21}, "strict tools (21)"),
        ({"tools": [strict({name: {} for name in LETTERS}, [])]}, "optional parameters"),
        ({"tools": [strict({name: {"anyOf": []} for name in LETTERS}, list(LETTERS))]}, "union types"),
        ({"max_tokens": DROP}, "max_tokens: Field required"),
        ({"tool_choice": "auto"}, "tool_choice: Input should be an object"),
        ({"tool_choice": NAMED}, "tool_choice: Input tag 'function'"),
        ({"disable_parallel_tool_use": True}, "Extra inputs are not permitted"),
        ({"tool_choice": {"type": "any"}, "thinking": MANUAL}, "Thinking may not be enabled"),
        ({"tool_choice": {"type": "any"}, "model": "claude-opus-5-5"}, "not supported for this model"),
        ({"thinking": MANUAL, "model": "claude-opus-4-7"}, '"thinking.type.enabled" is not supported'),
        ({"model": "claude-haiku-4-5-20251001"}, "adaptive thinking is not supported"),
        ({"messages.1.content.0": DROP}, "Expected `thinking` or `redacted_thinking`, but found `tool_use`"),
        ({"messages.1.content.0.thinking": "edited"}, "cannot be modified"),
        ({"messages.1.content.0.signature": "edited"}, "cannot be modified"),
        ({"messages.1.content.0.signature": DROP}, "cannot be modified"),
        ({"messages.1.content.1.input": json.dumps}, "messages.1.content.1.tool_use.input: Input should be an object"),
        ({"messages.1": DROP}, "messages.1.content.0: unexpected `tool_use_id` found in `tool_result` blocks: toolu_"),
        ({"messages.2": DROP}, "messages.1: `tool_use` ids were found without `tool_result` blocks"),
        ({"messages": apart("content")}, "messages.1: `tool_use` ids were found without `tool_result` blocks"),
        ({"messages.2.content": lambda blocks: [TEXT, *blocks]}, "without `tool_result` blocks immediately after"),
        ({"messages.2.content": lambda blocks: blocks * 2}, "must have a single result"),
        ({"messages.2.role": "tool"}, 'Unexpected role "tool"'),
        ({"messages.2.role": "assistant"}, "can only be in `user` messages"),
        ({"messages.2.content.0.tool_use_id": DROP}, "tool_use_id: Field required"),
        ({"messages.2.content.0.content": json.loads}, "a string or a list of content blocks"),
        ({"messages.2.content.0.is_error": True, "messages.2.content.0.status": "failed"}, "cannot be sent together"),
    ],
)
def test_anthropic_refuses(lesson, changes, says):
    response = send(lesson, "Anthropic", changes)
    body = response.json()
    assert (response.status_code, body["type"], body["error"]["type"]) == (400, "error", "invalid_request_error")
    assert says in body["error"]["message"] and body["request_id"]


DECLARED, CALL, RESULT = "tools.0.functionDeclarations.0", "contents.1.parts.0", "contents.2.parts.0.functionResponse"


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"tools.0": PYPI_TOOL}, 'Unknown name "type"'),
        ({f"{DECLARED}.input_schema": {}}, "Unknown name"),
        ({f"{DECLARED}.parameters": {"type": "OBJECT"}}, "must not be set when parameters is set"),
        ({DECLARED: PYPI_TOOL["function"]}, 'Unknown name "additionalProperties"'),
        ({f"{DECLARED}.name": "1st"}, "Invalid function name"),
        ({"toolConfig": {"functionCallingConfig": {"mode": "REQUIRED"}}}, "function_calling_config.mode"),
        ({"contents.1.role": "assistant"}, "Please use a valid role: user, model."),
        ({"contents.0.parts.0": TEXT}, 'Unknown name "type"'),
        ({f"{CALL}.thoughtSignature": DROP}, "missing a thought_signature"),
        ({f"{CALL}.thoughtSignature": ""}, "missing a thought_signature"),
        ({f"{CALL}.thoughtSignature": backwards}, "Corrupted thought signature"),
        ({f"{CALL}.functionCall.args": json.dumps}, "contents[1].parts[0].function_call.args"),
        ({f"{RESULT}.response": json.dumps}, "contents[2].parts[0].function_response.response"),
        ({f"{RESULT}.id": DROP}, "repeats the id 'call_"),
        ({f"{RESULT}.id": "another"}, "repeats the id 'call_"),
        ({f"{RESULT}.name": "another"}, "repeats the name 'get_pypi_info'"),
        ({"contents": apart("parts")}, "number of function response parts is equal"),
        ({"contents.2": DROP}, "number of function response parts is equal"),
        ({"contents.1": DROP}, "comes immediately after a function call turn"),
    ],
)
def test_gemini_refuses(lesson, changes, says):
    response = send(lesson, "Gemini", changes)
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert says in error["message"]


ONLY = {"type": "allowed_tools", "mode": "auto", "tools": [{"type": "function", "name": "get_pypi_info"}]}


@pytest.mark.parametrize(
    ("protocol", "changes"),
    [
        ("Responses", {"tool_choice": ONLY}),
        ("Responses", {"input.2.id": DROP, "input.3.id": DROP, "input.1": DROP}),
        ("Anthropic", {"messages.2.content": backwards}),
        ("Anthropic", {"messages.2.content.0.content": lambda text: [{"type": "text", "text": text}]}),
        ("Anthropic", {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}, "model": "claude-opus-5"}),
        ("Anthropic", {"thinking": MANUAL, "model": "claude-sonnet-4-20250514"}),
        ("Anthropic", {"thinking": DROP, "messages.1.content.0": DROP}),
        ("Gemini", {"contents.2.parts": backwards}),
        ("Gemini", {f"{CALL}.functionCall.id": DROP, f"{RESULT}.id": DROP}),
        ("Gemini", {f"{CALL}.thoughtSignature": "skip_thought_signature_validator"}),
        ("Gemini", {"tools.0.functionDeclarations": lambda known: [*known, {"name": "shop.orders:list"}]}),
    ],
)
def test_what_the_provider_allows_is_answered(lesson, protocol, changes):
    response = send(lesson, protocol, changes)
    assert response.status_code == 200 and "0.29.0" in response.text

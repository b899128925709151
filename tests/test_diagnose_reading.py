"""However a history is held or pasted, it gives the clean result or a message that names the cause."""

import json
import pickle
import pprint
from collections import deque
from types import MappingProxyType, SimpleNamespace

import pandas
import pydantic
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall
from support import toolcourse

from toolcourse import diagnose
from toolcourse.checks.tasks.support.messages import asking, result, user

ASK = user("é, isn't it?")
GOOD = [ASK, asking("a"), result("a")]
BROKEN = [ASK, asking("a"), result("x")]
SDK_MESSAGE = ChatCompletionMessage.model_validate(BROKEN[1])
WITH_SDK = [ASK, SDK_MESSAGE, BROKEN[2]]
TEXT = json.dumps({"messages": BROKEN}, ensure_ascii=False, indent=2)
CHOICE = {"index": 0, "message": BROKEN[1], "finish_reason": "tool_calls"}
RESPONSE = {"id": "r", "object": "chat.completion", "created": 0, "model": "m", "choices": [CHOICE]}


def lines(values, write=json.dumps):
    return "\n".join(map(write, values)) + "\n"


TEXTS = {
    "JSON": TEXT,
    "BOM": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "fenced": f"```json\n{TEXT}\n```",
    "trailing comma": json.dumps(BROKEN)[:-1] + ",]",
    "a message a line": lines(BROKEN),
    "indented messages in a row": lines(BROKEN, lambda message: json.dumps(message, indent=2)),
    "a logged request and its response": lines([{"request": {"messages": BROKEN}}, {"response": RESPONSE}]),
    "print of an HTTP body": str(TEXT.encode()),
    "print": str(BROKEN),
    "print of SDK objects": str(WITH_SDK),
    "print in a loop": lines(WITH_SDK, str),
    "pprint": pprint.pformat(WITH_SDK),
    "assignment": f"\nmessages = {BROKEN}  # fails",
}


@pytest.mark.parametrize("form", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_and_files(form, encoding, tmp_path):
    path = tmp_path / "history.json"
    path.write_bytes(TEXTS[form].encode(encoding))
    for source in (TEXTS[form], path, str(path), path.read_bytes()):
        assert diagnose(source, "groq") == diagnose(BROKEN) != []
    with path.open("rb") as binary, path.open(encoding=encoding) as text:
        assert diagnose(binary) == diagnose(text) == diagnose(BROKEN)


def test_a_wrapped_log_gets_one_note_and_is_still_checked():
    log = [{"ts": 1, "message": message} for message in BROKEN]
    for source in (log, lines(log)):
        note, *others = diagnose(source)
        assert "unwrap" in note.repair and "'message'" in note.repair and others == diagnose(BROKEN)


@pytest.mark.parametrize("pieces", [SDK_MESSAGE, GOOD[1], ChatCompletionMessage(**asking("a", "b")).tool_calls])
def test_extend_in_place_of_append_is_one_problem(pieces):
    (problem,) = diagnose([ASK, *pieces, result("a"), *[result("b")] * isinstance(pieces, list)])
    assert problem.index == 1 and "append" in problem.repair.lower()


@pytest.mark.parametrize(
    "source",
    [WITH_SDK, tuple(BROKEN), deque(BROKEN), [*map(MappingProxyType, BROKEN)], SimpleNamespace(messages=BROKEN)],
)
def test_python_values(source):
    assert diagnose(source) == diagnose(BROKEN)


def test_the_command(tmp_path):
    (path := tmp_path / "history.jsonl").write_text(lines(BROKEN), encoding="utf-16")
    shown = toolcourse("diagnose", path)
    assert shown.returncode == 1 and shown.stdout.startswith("messages[2]") and "Repair" in shown.stdout


def test_a_log_names_the_request_and_tells_each_cause_once():
    log = [{"messages": [ASK]}, RESPONSE, {"messages": BROKEN}, {"messages": [*BROKEN, ASK]}, {"messages": GOOD[::2]}]
    problems = diagnose(lines(log))
    assert [(problem.request, problem.index) for problem in problems] == [(2, 2), (4, 1)]
    assert str(problems).startswith("Request 2, messages[2]:")
    assert "in 2 requests" in str(diagnose(lines([GOOD, GOOD])))


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("gone.json", "neither JSON nor a file"),
        ("", "empty"),
        (ASK, "one message"),
        (SDK_MESSAGE, "one message"),
        (ChatCompletion.model_validate(RESPONSE), "a response"),
        (None, "NoneType"),
        ({"history": GOOD}, "no `messages` among the keys"),
        (json.dumps(TEXT), "applied twice"),
        (TEXT[:-20], "cut off"),
        (TEXT.replace('"', "“"), "line 2, column 3.*straight quotes"),
        ("[{'role': 'user'}, ...]", "line 1, column 20: a variable, `...`"),
        ("[{'role': __import__('os').getcwd()}]", "other code"),
        ("Error code: 400 - {'error': {}}", "provider's error"),
        (TEXT.encode("cp1252"), "Save it as UTF-8"),
        (pickle.dumps(GOOD), "a pickle"),
        ("[" * 10**6, "too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_cause(source, says):
    with pytest.raises(ValueError, match=says):
        diagnose(source)


@pytest.mark.parametrize(
    ("stand_in", "says"),
    [
        (ChatCompletion.model_validate(RESPONSE), "a whole response"),
        (ChatCompletion.model_validate(RESPONSE).choices[0], "a response's choice"),
        (SDK_MESSAGE.tool_calls, "the content of `tool_calls`"),
        (SDK_MESSAGE.tool_calls[0], "The content of `tool_calls`"),
        ([SDK_MESSAGE], "a list inside the list"),
        (SDK_MESSAGE.model_dump_json(), "JSON text"),
        (SimpleNamespace(**GOOD[1]), "SimpleNamespace"),
    ],
)
def test_something_in_place_of_the_models_message(stand_in, says):
    (problem,) = diagnose([ASK, stand_in, result("a")])
    assert problem.index == 1 and says in problem.message


class HumanMessage(pydantic.BaseModel):
    content: str
    type: str = "human"


TOOL_USE = {"type": "tool_use", "id": "a", "name": "get_time", "input": {}}
TOOL_RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "Noon."}]}
CALL_ITEM = ResponseFunctionToolCall(type="function_call", call_id="a", name="get_time", arguments="{}")
NATIVE_CALL = {"function": {"name": "get_time", "arguments": {}}}


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ([ASK, {"role": "assistant", "content": [TOOL_USE]}, TOOL_RESULT], "Anthropic"),
        ([ASK, asking("a", "b"), TOOL_RESULT], "Anthropic"),
        ([ASK, CALL_ITEM, {"type": "function_call_output", "call_id": "a", "output": "Noon."}], "Responses"),
        ([ASK, {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "a"}]}], "Vercel"),
        ([ASK, [CALL_ITEM]], "Responses"),
        ({"model": "m", "input": "Hi"}, "Responses"),
        ({"contents": [{"role": "user", "parts": [{"text": "?"}]}, {"role": "model", "parts": []}]}, "Gemini"),
        ([ASK, {"role": "assistant", "tool_calls": [NATIVE_CALL]}, {"role": "tool", "content": "Noon."}], "/api/chat"),
        ([HumanMessage(content="?")] * 2, "LangChain"),
        ([SimpleNamespace(type="ai", content="Noon.")], "LangChain"),
        ([{"type": "human", "data": {"content": "?"}}], "LangChain"),
        ("[HumanMessage(content='?', additional_kwargs={}), AIMessage(content='Noon.')]", "LangChain"),
        ([SimpleNamespace(kind="request", parts=[])], "Pydantic AI"),
    ],
)
def test_another_protocol_is_named_once(source, says):
    (problem,) = diagnose(source)
    assert says in problem.why


def test_other_makers_sdk_objects_are_named():
    block = pytest.importorskip("anthropic.types").ToolUseBlock(**TOOL_USE)
    content = pytest.importorskip("google.genai.types").Content(role="user", parts=[{"text": "?"}])
    for history, says in (([ASK, {"role": "assistant", "content": [block]}], "Anthropic"), ([content], "Gemini")):
        for source in (history, str(history)):
            (problem,) = diagnose(source)
            assert says in problem.why


def test_a_history_that_went_through_a_table_or_was_saved_as_texts_has_one_problem():
    history = [*GOOD, {"role": "assistant", "content": "Noon."}, ASK]
    for saved, says in (
        (pandas.DataFrame(history).to_dict("records"), "remove the fields that hold NaN"),
        ([json.dumps(message) for message in history], "json.loads"),
    ):
        (problem,) = diagnose(saved)
        assert problem.index == 0 and says in problem.repair


def test_a_history_in_reverse_is_named_as_such():
    (problem,) = diagnose([*GOOD, {"role": "assistant", "content": "Noon."}][::-1])
    assert (problem.index, problem.repair) == (None, "Reverse it.")


def test_fragments_that_were_never_joined_are_one_problem():
    opening = asking("a")["tool_calls"][0] | {"index": 0}
    message = {"role": "assistant", "tool_calls": [opening, {"index": 0, "function": {"arguments": "{}"}}]}
    (problem,) = diagnose([ASK, message, result("a")])
    assert problem.index == 1 and "fragments" in problem.why


def test_a_system_message_is_never_offered_as_a_result():
    (problem,) = diagnose([ASK, asking("a"), {"role": "system", "content": "Be brief."}])
    assert "messages[2]" not in problem.message

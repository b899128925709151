import json

import httpx
import openai
import pytest
from support import serving, tool

from toolcourse import scripted
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.examples import PYPI_TOOL, pypi_lookup, run_loop
from toolcourse.practice import chat
from toolcourse.practice.samples import catalogue

TEXT = {"type": "string"}
OFFERED = [PYPI_TOOL, tool("list_todos", "Show the to-do list.")]
TWO = "What are the latest versions of httpx and rich?"


def reply(course, question, tools=OFFERED, **options):
    response = course.client.chat.completions.create(
        model="practice", messages=[user(question)], tools=tools, **options
    )
    return response.choices[0].message


def calls(*arguments, **options):
    return [
        (c.function.name, *json.loads(c.function.arguments).values())
        for c in reply(*arguments, **options).tool_calls or []
    ]


def test_request_options(course):
    only = {
        "type": "allowed_tools",
        "allowed_tools": {"mode": "required", "tools": [{"type": "function", "function": {"name": "list_todos"}}]},
    }
    assert reply(course, TWO) == reply(course, TWO)
    assert calls(course, TWO, tool_choice="none") == []
    assert calls(course, TWO, tool_choice=only) == [("list_todos",)]
    assert len(calls(course, TWO, parallel_tool_calls=False)) == 1
    assert reply(course, TWO, max_tokens=3).tool_calls[0].function.arguments == '{"package": '
    with course.client.chat.completions.stream(model="practice", messages=[user(TWO)], tools=OFFERED) as stream:
        streamed = stream.get_final_completion().choices[0].message.tool_calls
    assert [(c.id, c.function.arguments) for c in streamed] == [
        (c.id, c.function.arguments) for c in reply(course, TWO).tool_calls
    ]


LOOSE = tool("f", "", required=[], a=TEXT)
LOOSE["function"]["strict"] = True


@pytest.mark.parametrize(
    ("request_fields", "says"),
    [
        ({"messages": [user("?"), result("a")]}, "must be a response to a preceeding message with 'tool_calls'"),
        ({"messages": [user("?"), asking("a", "b"), result("a")]}, "did not have response messages: b"),
        (
            {"messages": [user("?"), asking("a"), result("a")], "reasoning_effort": "low"},
            "must be passed back to the API",
        ),
        ({"reasoning_effort": "low", "tool_choice": "required"}, "Thinking mode does not support this tool_choice"),
        ({"tools": [tool("a b", "")]}, "string does not match pattern"),
        ({"tools": [LOOSE]}, "including every key in properties. Missing 'a'"),
    ],
)
def test_refusals_use_the_providers_words(course, request_fields, says):
    with pytest.raises(openai.BadRequestError) as caught:
        course.client.chat.completions.create(
            **{"model": "practice", "messages": [user("?")], "tools": OFFERED} | request_fields
        )
    assert says in caught.value.body["message"]


def test_samples(course):
    assert len(catalogue()["packages"]) >= 30
    assert course.pypi.get("/Typing_Extensions/json").status_code == 301
    assert pypi_lookup(course.pypi)("Typing_Extensions")["name"] == "typing_extensions"
    missing = course.pypi.get("/httpxx/json")
    assert missing.status_code == 404 and "small offline sample" in missing.text
    assert "made up" in course.github.get("/repos/encode/httpx").text


@pytest.fixture(scope="module")
def url():
    with serving() as address:
        yield address


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


NAME, ABOUT, SCHEMA = PYPI_TOOL["function"].values()


def test_the_openai_sdk_completes_both_of_its_protocols(url, course):
    client, lookup = openai.OpenAI(api_key="x", base_url=f"{url}/v1"), pypi_lookup(course.pypi)
    assert "15.0.0" in run_loop(client, "practice", [user(TWO)], [PYPI_TOOL], {NAME: lookup})
    ask = {
        "model": "practice",
        "tools": [{"type": "function", **PYPI_TOOL["function"]}],
        "reasoning": {"effort": "low"},
    }
    output = client.responses.create(input=TWO, **ask).output
    results = [
        {"type": "function_call_output", "call_id": c.call_id, "output": json.dumps(lookup(**json.loads(c.arguments)))}
        for c in output[1:]
    ]
    answer = client.responses.create(input=[user(TWO), *output, *results], **ask).output_text
    assert "0.29.0" in answer and "15.0.0" in answer
    with pytest.raises(openai.BadRequestError, match="No tool output found"):
        client.responses.create(input=[user(TWO), *output, results[0]], **ask)


def test_the_anthropic_sdk_completes_a_cycle(url, course):
    anthropic = pytest.importorskip("anthropic")
    client = anthropic.Anthropic(api_key="x", base_url=url)
    ask = {
        "model": "practice",
        "max_tokens": 99,
        "thinking": {"type": "adaptive"},
        "tools": [{"name": NAME, "description": ABOUT, "input_schema": SCHEMA}],
    }
    first = client.messages.create(messages=[user(TWO)], **ask)
    results = [
        {"type": "tool_result", "tool_use_id": b.id, "content": json.dumps(pypi_lookup(course.pypi)(**b.input))}
        for b in first.content[1:]
    ]
    history = [user(TWO), {"role": "assistant", "content": first.content}]
    answer = client.messages.create(messages=[*history, user(results)], **ask).content[-1].text
    assert first.stop_reason == "tool_use" and "0.29.0" in answer and "15.0.0" in answer
    with pytest.raises(anthropic.BadRequestError, match="without `tool_result` blocks immediately after"):
        client.messages.create(messages=[*history, user(results[:1])], **ask)
    first.content[0].thinking = "edited"
    with pytest.raises(anthropic.BadRequestError, match="cannot be modified"):
        client.messages.create(messages=[*history, user(results)], **ask)


def test_the_gemini_sdk_completes_a_cycle(url, course):
    genai = pytest.importorskip("google.genai")
    client, types = genai.Client(api_key="x", vertexai=False, http_options={"base_url": url}), genai.types
    config = {
        "tools": [{"function_declarations": [{"name": NAME, "description": ABOUT, "parameters_json_schema": SCHEMA}]}]
    }
    first = client.models.generate_content(model="practice", contents=TWO, config=config)
    parts = [
        types.Part.from_function_response(name=c.name, response=pypi_lookup(course.pypi)(**c.args))
        for c in first.function_calls
    ]
    history = [types.UserContent(TWO), first.candidates[0].content, types.UserContent(parts)]
    answer = client.models.generate_content(model="practice", contents=history, config=config).text
    assert "0.29.0" in answer and "15.0.0" in answer
    history[1].parts[0].thought_signature = None
    with pytest.raises(genai.errors.ClientError, match="missing a thought_signature"):
        client.models.generate_content(model="practice", contents=history, config=config)


def test_junk_gets_a_400(url):
    for path in ("/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1beta/models/m:generateContent"):
        for body in (b"{", b"[]", b"{}", b'{"messages": [1], "input": [1], "max_tokens": 1, "tools": 1}'):
            assert httpx.post(url + path, content=body, trust_env=False).status_code == 400


SHAPE = {"type": "json_schema", "json_schema": {"name": "answer", "schema": {"type": "object"}}}
CHAT = {"messages": [user(TWO)], "max_tokens": 99}
GEMINI = {"contents": [{"parts": [{"text": TWO}]}]}
PROTOCOLS = [
    ("/chat/completions", CHAT, {"response_format": SHAPE}),
    ("/chat/completions", CHAT, {"response_format": {"type": "json_object"}}),
    ("/responses", {"input": TWO}, {"text": {"format": {"type": "json_object"}}}),
    ("/messages", CHAT, {"output_config": {"format": {"type": "json_schema", "schema": {}}}}),
    ("/models/m:generateContent", GEMINI, {"generationConfig": {"responseMimeType": "application/json"}}),
]


def post(course, path, body):
    return httpx.post(f"{course.client.base_url}{path[1:]}", json=body, trust_env=False)


@pytest.mark.parametrize(("path", "body", "asks_for_json"), PROTOCOLS)
def test_an_answer_in_json_is_refused(course, path, body, asks_for_json):
    assert post(course, path, body).status_code == 200
    refused = post(course, path, body | asks_for_json)
    assert refused.status_code == 400 and "only in plain text" in refused.json()["error"]["message"]


def test_plain_text_and_a_script_honour_their_response_format(course):
    assert calls(course, TWO, response_format={"type": "text"})
    create = scripted({"content": "{}"}).chat.completions.create
    assert create(model="practice", messages=[user("?")], response_format=SHAPE).choices[0].message.content == "{}"


@pytest.mark.parametrize(("path", "body", "_"), PROTOCOLS)
@pytest.mark.parametrize("kind", [KeyError, ZeroDivisionError])
def test_its_own_crash_is_a_500(course, monkeypatch, path, body, _, kind):
    def crash(*arguments):
        raise kind("a secret")

    monkeypatch.setattr(chat, "take_turn", crash)
    response = post(course, path, body)
    assert response.status_code == 500 and "bug in the course" in response.text and "secret" not in response.text


@pytest.mark.parametrize(
    "junk", [{"max_tokens": "many"}, {"response_format": "json"}, {"stream": True, "stream_options": 1}]
)
def test_a_bad_option_gets_a_400(course, junk):
    assert post(course, "/chat/completions", CHAT | junk).status_code == 400


def test_the_gemini_sdk_repeats_ids_by_itself(url):
    genai = pytest.importorskip("google.genai")
    client = genai.Client(api_key="x", vertexai=False, http_options={"base_url": url})

    def get_version(package: str) -> str:
        """Get the latest version of a package."""
        return f"{package} 1.2.3"

    reply = client.models.generate_content(model="gemini-3", contents=TWO, config={"tools": [get_version]})
    assert "httpx 1.2.3" in reply.text and "rich 1.2.3" in reply.text
    assert all(part.function_response.id for part in reply.automatic_function_calling_history[-1].parts)

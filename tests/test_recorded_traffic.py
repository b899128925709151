"""Real providers' traffic, replayed over loopback through the real SDK."""

import json
import re

from support import LESSONS, QUESTION, playing, run_in_process

from toolcourse import Tool, diagnose
from toolcourse.practice.provider import practice_app
from toolcourse.practice.server import Request, Response
from toolcourse.practice.stream import EVENT_STREAM


def exchanges(folder, protocol):
    paths = sorted((folder / protocol).glob("*.json"))
    assert paths
    for path in paths:
        recording = json.loads(path.read_bytes())
        for exchange in recording["exchanges"]:
            yield path.stem, recording["provider"], exchange


def expected_of(exchange):
    """The calls in an exchange, or why none may run. Written apart from the loop, and as plainly as possible."""
    if "sse" in exchange:
        chunks = [json.loads(line[5:]) for line in exchange["sse"].splitlines() if line.startswith("data: {")]
    else:
        chunks = [exchange["response"]]
    if any("error" in chunk for chunk in chunks):
        return "provider_error", []
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    if any(c.get("finish_reason") == "length" or c.get("native_finish_reason") == "max_output_tokens" for c in choices):
        return "cut_off", []
    calls = {}
    for part in (choice.get("delta") or choice.get("message") or {} for choice in choices):
        if "<tool_call>" in (part.get("content") or ""):
            return "call_in_text", []
        for position, fragment in enumerate(part.get("tool_calls") or []):
            call = calls.setdefault(fragment.get("index", position), [fragment["function"].get("name"), ""])
            call[1] += fragment["function"].get("arguments") or ""
    return "answered", [(name, json.loads(text or "{}") or {}) for name, text in calls.values()]


def test_every_chat_reply_gives_the_right_calls_or_the_right_refusal(recordings, driver):
    for name, _, exchange in exchanges(recordings, "chat"):
        stop, calls = expected_of(exchange)
        offered = [tool["function"] for tool in (exchange["request"] or {}).get("tools", [])]
        offered = offered or [{"name": called} for called in dict(calls)]
        tools = [Tool(lambda **_: "ok", name=f["name"], parameters=f.get("parameters", {})) for f in offered]
        streamed = "sse" in exchange
        reply = (
            Response(200, exchange["sse"].encode(), EVENT_STREAM)
            if streamed
            else Response(exchange["status"], exchange["response"])
        )
        with playing(reply) as client:
            result = driver(client, "m", QUESTION, tools, stream=streamed)
        assert (result.stop, [(record.name, record.arguments) for record in result.audit if record.ran]) == (
            stop,
            calls,
        ), name
        assert not diagnose(result.messages, "llamacpp"), name
        if stop == "cut_off":  # the only request, so the provider's own count is the whole
            totals = re.findall(r'"total_tokens": ?(\d+)', exchange.get("sse") or json.dumps(exchange["response"]))
            assert (result.usage and result.usage.total_tokens) == (int(totals[-1]) if totals else None), name


def test_no_false_alarm_on_what_a_provider_accepted(recordings):
    for name, provider, exchange in exchanges(recordings, "chat"):
        if request := exchange["request"]:
            assert not diagnose(request), name
            rules = {problem.rule for problem in diagnose(request, provider)}
            assert rules == ({"forced_while_thinking"} if "forced-choice" in name else set()), name


def test_other_protocols_requests_are_named(recordings):
    for protocol, words in {"responses": "Responses API", "anthropic": "Anthropic", "gemini": "Gemini"}.items():
        for name, _, exchange in exchanges(recordings, protocol):
            if request := exchange["request"]:
                assert words in diagnose(request)[0].why, name


def test_the_practice_provider_accepts_what_real_ones_did(recordings):
    paths = {
        "chat": "/v1/chat/completions",
        "responses": "/v1/responses",
        "anthropic": "/v1/messages",
        "gemini": "/v1beta/models/MODEL:generateContent",
    }
    for protocol, path in paths.items():
        for name, _, exchange in exchanges(recordings, protocol):
            if exchange["request"] and exchange["status"] == 200:
                response = practice_app()(
                    Request(
                        "POST",
                        path.replace("MODEL", exchange.get("response", {}).get("modelVersion", "practice")),
                        exchange["request"] | ({"stream": False} if protocol != "gemini" else {}),
                    )
                )
                assert response.status == 200, (name, response.body)


def test_the_practice_provider_repeats_a_recorded_refusal(recordings):
    (refused,) = [exchange for _, _, exchange in exchanges(recordings, "responses") if exchange["status"] == 400]
    response = practice_app()(Request("POST", "/v1/responses", refused["request"]))
    assert (response.status, response.body) == (400, refused["response"])


def paths_in(value, prefix=""):
    """Every field's path, leaving out what is inside a tool's own schema, arguments and result."""
    if isinstance(value, list):
        return {path for item in value for path in paths_in(item, prefix)}
    opaque = ("parameters", "input_schema", "parametersJsonSchema", "args", "response", "input" if prefix else "")
    if not isinstance(value, dict) or prefix.rpartition(".")[2] in opaque and prefix.count(".") > 1:
        return set()
    return {path for key, item in value.items() for path in {f"{prefix}.{key}", *paths_in(item, f"{prefix}.{key}")}}


def test_every_field_that_lesson_10_shows_occurs_in_real_traffic(recordings):
    wire = run_in_process(LESSONS[10])["wire"]
    # Documented in the makers' SDKs, but not used in these recordings.
    documented = {".tools.functionDeclarations.parametersJsonSchema", ".candidates.content.parts.functionCall.id"}
    for protocol, folder in {
        "Chat Completions": "chat",
        "Responses": "responses",
        "Anthropic": "anthropic",
        "Gemini": "gemini",
    }.items():
        real = paths_in(
            [[exchange["request"], exchange.get("response")] for _, _, exchange in exchanges(recordings, folder)]
        )
        assert paths_in(list(wire[protocol].values())) - real - documented == set(), protocol

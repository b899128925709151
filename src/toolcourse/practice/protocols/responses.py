"""OpenAI's Responses API."""

from typing import Any

from ...history.reading import text_of
from .. import chat
from ..server import Response, digest, reading_request, refusal
from .common import NO_STREAMING, chat_call, chat_tool, first_problem, signature


def respond(body: dict[str, Any]) -> Response:
    request = _read(body)
    if isinstance(request, Response):
        return request
    message, _ = chat.reply(request)
    usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
    reply = {"id": "resp_" + digest(message)[:12], "object": "response", "created_at": 0, "model": chat.MODEL}
    reply |= {"status": "completed", "output": _output(message), "error": None, "incomplete_details": None}
    echoed = {
        "tools": body.get("tools") or [],
        "tool_choice": body.get("tool_choice", "auto"),
        "parallel_tool_calls": True,
    }
    return Response(200, reply | echoed | {"usage": usage})


@reading_request()
def _read(body: dict[str, Any]) -> dict[str, Any] | Response:
    """The request in the form of Chat Completions, or its refusal."""
    if body.get("stream"):
        return refusal(400, NO_STREAMING)
    if body.get("previous_response_id"):
        return refusal(400, "The practice provider stores nothing. Send the whole history as `input`.")
    if "input" not in body:
        return refusal(400, "Missing required parameter: 'input'.", "missing_required_parameter", "input")
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    if refused := _wrong_shape(body.get("tools") or [], items):
        return refused
    request = _as_chat(body, items)
    if problem := first_problem(request):
        if problem.rule == "orphan_result":
            call_id = request["messages"][problem.index]["tool_call_id"]
            return refusal(400, f"No tool call found for function call output with call_id {call_id}.", param="input")
        if problem.rule == "unanswered_call":
            return refusal(
                400, f"No tool output found for function call {problem.subject.split(',')[0]}.", param="input"
            )
        return refusal(400, problem.message)
    return request


def _wrong_shape(tools: list[Any], items: list[Any]) -> Response | None:
    for index, tool in enumerate(tools):
        if "name" not in tool:
            place = f"tools[{index}].name"
            return refusal(400, f"Missing required parameter: '{place}'.", "missing_required_parameter", place)
    for index, item in enumerate(items):
        if "tool_calls" in item:
            return refusal(400, f"Unknown parameter: 'input[{index}].tool_calls'.", "unknown_parameter")
        if item.get("role") == "tool":
            supported = "'assistant', 'system', 'developer', and 'user'"
            return refusal(400, f"Invalid value: 'tool'. Supported values are: {supported}.", "invalid_value")
        following = items[index + 1] if index + 1 < len(items) else {}
        if item.get("type") == "reasoning" and "name" not in following and following.get("role") != "assistant":
            why = f"Item '{item.get('id')}' of type 'reasoning' was provided without its required following item."
            return refusal(400, why, param="input")
    return None


def _as_chat(body: dict[str, Any], items: list[Any]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": body.get("instructions") or ""}]
    for item in items:
        if item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            messages[-1].setdefault("tool_calls", []).append(
                chat_call(item["call_id"], item["name"], item["arguments"])
            )
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": text_of(item["output"])})
        elif item.get("type") != "reasoning":
            messages.append({"role": item["role"], "content": text_of(item["content"])})
    choice = body.get("tool_choice")
    return {
        "messages": messages,
        "tools": [chat_tool(t["name"], t.get("description"), t.get("parameters")) for t in body.get("tools") or []],
        "tool_choice": {"type": "function", "function": choice} if isinstance(choice, dict) else choice,
        "reasoning_effort": (body.get("reasoning") or {}).get("effort"),
        "parallel_tool_calls": body.get("parallel_tool_calls"),
        "response_format": (body.get("text") or {}).get("format"),
    }


def _output(message: dict[str, Any]) -> list[dict[str, Any]]:
    mark = digest(message)[:8]
    output: list[dict[str, Any]] = []
    if reasoning := message.get("reasoning_content"):
        summary = [{"type": "summary_text", "text": reasoning}]
        output.append(
            {"type": "reasoning", "id": f"rs_{mark}", "summary": summary, "encrypted_content": signature(mark)}
        )
    if message["content"]:
        content = [{"type": "output_text", "text": message["content"], "annotations": []}]
        output.append(
            {"type": "message", "id": f"msg_{mark}", "role": "assistant", "status": "completed", "content": content}
        )
    for call in message.get("tool_calls", []):
        ids = {"id": "fc_" + digest(call)[:8], "call_id": call["id"]}
        output.append({"type": "function_call", **ids, **call["function"], "status": "completed"})
    return output

"""OpenAI's Responses API."""

from typing import Any

from ...history import first_refusal
from ...history.reading import text_of
from .. import chat
from ..server import Response, digest, reading_request, refusal
from .common import chat_call, chat_tool, signature
from .responses_rules import items_of, refusals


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
    if refused := next(refusals(body), None):
        return refused
    request = _as_chat(body)
    if problem := first_refusal(request):
        if problem.rule == "orphan_result":
            call_id = request["messages"][problem.index]["tool_call_id"]
            return refusal(400, f"No tool call found for function call output with call_id {call_id}.", param="input")
        if problem.rule == "unanswered_call":
            return refusal(
                400, f"No tool output found for function call {problem.subject.split(',')[0]}.", param="input"
            )
        return refusal(400, problem.message)
    return request


def _as_chat(body: dict[str, Any]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": body.get("instructions") or ""}]
    for item in items_of(body):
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
    return {
        "messages": messages,
        "tools": [chat_tool(t["name"], t.get("description"), t.get("parameters")) for t in body.get("tools") or []],
        "tool_choice": _as_chat_choice(body.get("tool_choice")),
        "reasoning_effort": (body.get("reasoning") or {}).get("effort"),
        "parallel_tool_calls": body.get("parallel_tool_calls"),
        "response_format": (body.get("text") or {}).get("format"),
    }


def _as_chat_choice(choice: Any) -> Any:
    if not isinstance(choice, dict):
        return choice
    if choice["type"] == "allowed_tools":
        allowed = {"mode": choice["mode"], "tools": [_as_chat_choice(tool) for tool in choice["tools"]]}
        return {"type": "allowed_tools", "allowed_tools": allowed}
    return {"type": "function", "function": choice}


def _output(message: dict[str, Any]) -> list[dict[str, Any]]:
    mark = digest(message)[:8]
    output: list[dict[str, Any]] = []
    if reasoning := message.get("reasoning_content"):
        summary = [{"type": "summary_text", "text": reasoning}]
        output.append(
            {"type": "reasoning", "id": f"rs_{mark}", "summary": summary, "encrypted_content": signature(mark)}
        )

    def item_id(kind: str) -> str:
        """An item that follows reasoning carries its mark, so that a later request shows if the two were parted."""
        return f"{kind}_{mark}_{len(output)}" if reasoning else f"{kind}_{digest(mark, len(output))[:8]}"

    if message["content"]:
        content = [{"type": "output_text", "text": message["content"], "annotations": []}]
        output.append(
            {"type": "message", "id": item_id("msg"), "role": "assistant", "status": "completed", "content": content}
        )
    for call in message.get("tool_calls", []):
        ids = {"id": item_id("fc"), "call_id": call["id"]}
        output.append({"type": "function_call", **ids, **call["function"], "status": "completed"})
    return output

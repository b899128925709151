"""Rules for the messages of a history: their shapes, and how calls pair with results."""

import json
from collections.abc import Iterator
from typing import Any

from .problem import Problem, quoted
from .reading import calls_of, function_of
from .request_rules import is_thinking

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_REFUSED_FIELDS = {"groq": "annotations", "mistral": "reasoning_content"}


def message_problems(request: dict[str, Any], provider: str | None) -> Iterator[Problem]:
    messages = request["messages"]
    # A bare history doesn't say whether tools were offered, but a call in it shows that they were.
    has_tools = bool(request.get("tools")) if "model" in request or "tools" in request else any(map(calls_of, messages))
    needs_reasoning = has_tools and is_thinking(request, provider)
    for index, message in enumerate(messages):
        if not isinstance(message, dict) or message.get("role") not in _ROLES:
            repair = "Append `response.choices[0].message`, or a dict whose role is system, user, assistant or tool."
            yield Problem(index, "shape", f"This is not a message with a known role: {quoted(message)}.", repair)
            continue
        yield from _content_problems(index, message)
        if message["role"] == "assistant":
            yield from _assistant_problems(index, message, provider, needs_reasoning)
    yield from _pairing_problems(messages)


def _content_problems(index: int, message: dict[str, Any]) -> Iterator[Problem]:
    content = message.get("content")
    kinds = (
        [part.get("type") if isinstance(part, dict) else None for part in content] if isinstance(content, list) else []
    )
    if "tool_use" in kinds or "tool_result" in kinds:
        repair = "Put calls in `tool_calls`, and each result in its own message with role 'tool'."
        yield Problem(index, "shape", "This message holds Anthropic's blocks, not Chat Completions' fields.", repair)
    elif content is None and message["role"] in ("assistant", "function"):
        return
    elif not isinstance(content, str | list) or None in kinds:
        why = f"The content of this {message['role']} message is {quoted(content)}, not text."
        yield Problem(index, "content", why, "Send a string, such as `json.dumps(value)`.")


def _assistant_problems(
    index: int, message: dict[str, Any], provider: str | None, needs_reasoning: bool
) -> Iterator[Problem]:
    calls = message.get("tool_calls")
    if calls == []:
        yield Problem(
            index, "empty_calls", "`tool_calls` is an empty list.", "Leave the key out when there are no calls."
        )
    elif calls is not None and len(calls_of(message)) != (len(calls) if isinstance(calls, list) else -1):
        yield Problem(index, "shape", "`tool_calls` is not a list of calls.", "Put the model's message back whole.")
    elif not any(value is not None for key, value in message.items() if key != "role"):
        yield Problem(index, "content", "This assistant message has neither content nor calls.", "Remove it.")
    for call in calls_of(message):
        if call.get("type") in (None, "function"):
            yield from _call_problems(index, function_of(call), provider)
    if needs_reasoning and not isinstance(message.get("reasoning_content"), str):
        why = "Thinking is on and tools are in use, but this assistant message has no `reasoning_content`."
        repair = "Put the model's message back whole, with `model_dump(exclude_none=True)`, instead of rebuilding it."
        yield Problem(index, "dropped_reasoning", why, repair)
    if (field := _REFUSED_FIELDS.get(provider or "")) in message:
        yield Problem(
            index, "refused_field", f"{provider} refuses the field `{field}`.", "Remove it from this message."
        )


def _call_problems(index: int, function: dict[str, Any], provider: str | None) -> Iterator[Problem]:
    name, arguments = function.get("name"), function.get("arguments")
    if not name:
        yield Problem(index, "shape", "A call has no `function.name`.", "Put the model's message back whole.")
    elif not isinstance(arguments, str):
        why = f"The arguments of the call to {quoted(name)} are {quoted(arguments)}, not a JSON string."
        yield Problem(index, "arguments_type", why, 'Store `json.dumps(arguments)`, or "{}" if there are none.')
    elif provider in ("ollama", "llamacpp") and not _is_json_object(arguments):
        why = f"The arguments of the call to {quoted(name)} don't parse as a JSON object, which {provider} requires."
        yield Problem(
            index, "unparsable_arguments", why, 'Store "{}" in the call, and describe the fault in its result.'
        )


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _pairing_problems(messages: list[Any]) -> Iterator[Problem]:
    """Pairing is judged turn by turn, because providers reuse ids in later turns."""
    asked_at = 0
    answers: dict[str, int | None] = {}  # each id of the open turn, and where it was answered
    abandoned: dict[str, int] = {}  # ids of earlier turns that got no result, and where they were asked
    last_result = {str(m.get("tool_call_id")): index for index, m in enumerate(messages) if isinstance(m, dict)}
    for index, message in enumerate([*messages, None]):
        if isinstance(message, dict) and message.get("role") == "tool":
            call_id = message.get("tool_call_id")
            if not isinstance(call_id, str):
                yield Problem(index, "no_id", "This result has no `tool_call_id`.", "Copy it from the call's `id`.")
            elif call_id not in answers:
                yield _orphan(index, call_id, list(answers)[:5], abandoned.get(call_id))
            elif (first := answers[call_id]) is not None:
                why = f"The call {quoted(call_id)} was already answered in messages[{first}]."
                subject = f"'{call_id}', in messages[{first}] and messages[{index}]"
                yield Problem(index, "second_result", why, "Keep one result for each call.", subject)
            else:
                answers[call_id] = index
            continue
        if waiting := [call_id for call_id, at in answers.items() if at is None]:
            why = f"No result follows the call {', '.join(map(quoted, waiting))}."
            repair = "Right after this message, add one tool message for each call, even for one that failed."
            if last_result.get(waiting[0], -1) > index and not calls_of(message):
                why = f"messages[{index}] stands between these calls and their results."
                repair = "Move it to after the results."
            yield Problem(asked_at, "unanswered_call", why, repair, ", ".join(waiting))
            abandoned.update(dict.fromkeys(waiting, asked_at))
        asked_at, answers = index, {}
        for call in calls_of(message):
            if not isinstance(call.get("id"), str):
                yield Problem(
                    index, "no_id", "A call has no `id`.", "Make one up, and use it on the call and its result."
                )
            elif call["id"] in answers:
                why = f"Two calls share the id {quoted(call['id'])}."
                yield Problem(index, "repeated_id", why, "Give each call its own id, and use it on that call's result.")
            else:
                answers[call["id"]] = None


def _orphan(index: int, call_id: str, open_ids: list[str], asked_at: int | None) -> Problem:
    if asked_at is not None:
        why = f"Another message stands between this result and its call in messages[{asked_at}]."
        repair = "Move the result up, so that it directly follows the call."
    elif open_ids:
        why = f"This result answers {quoted(call_id)}, but the calls before it are {', '.join(map(quoted, open_ids))}."
        repair = "Copy `tool_call_id` from the `id` of the call that it answers."
    else:
        why = f"This result answers {quoted(call_id)}, but no assistant message with calls comes right before it."
        repair = "Append the assistant message before its results. When trimming, drop a call and its results together."
    return Problem(index, "orphan_result", why, repair)

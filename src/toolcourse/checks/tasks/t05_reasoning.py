import copy
from functools import partial
from typing import Any

from openai.types.chat import ChatCompletionMessage

from ...history import diagnose
from ...history.reading import plain_message
from ..marking import attempt, expect, require, task
from .support import TOOLS, asking, result, user


@task("05.predict", takes=dict, hints=[
    'Give each of the three the text "accepted" or "refused".',
    "The rule applies only when two things are both true of the request. Lesson 05 lists them.",
])  # fmt: skip
def predict(work: dict[str, Any]) -> None:
    for case, thinking, tools in (
        ("thinking off, tools", "disabled", TOOLS),
        ("thinking on, tools", "enabled", TOOLS),
        ("thinking on, no tools", "enabled", []),
    ):
        request = {
            "messages": [user("When?"), asking("a"), result("a")],
            "tools": tools,
            "thinking": {"type": thinking},
        }
        right = "refused" if diagnose(request, "deepseek") else "accepted"
        cause = "Reasoning is required when thinking is on and the request has tools, and only then."
        expect(str(work.get(case)).strip().lower(), right, when=case, cause=cause)


@task("05.put_back", hints=[
    "Adding reasoning_content by hand fixes DeepSeek only. The check also plays other providers.",
    "The SDK's message can turn itself into a dict. Lesson 03 shows how.",
])  # fmt: skip
def put_back(work: Any) -> None:
    signed = asking("a")
    signed["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    for who, sent, cause in (
        ("DeepSeek", asking("a", reasoning_content="Check the clock."), "`reasoning_content` was dropped or changed."),
        (
            "DeepSeek, with no calls",
            {"role": "assistant", "content": "Noon.", "reasoning_content": "Say it."},
            "A final answer has reasoning too, and no `tool_calls`.",
        ),
        ("Ollama", asking("b", reasoning="Look."), "Other providers use other names. Keep every field."),
        ("Gemini", signed, "A call can carry a signature. Keep every field."),
    ):
        when = f"the message comes from {who}"
        got = plain_message(
            attempt(partial(work, ChatCompletionMessage.model_validate(copy.deepcopy(sent))), when=when, cause=cause)
        )
        require(isinstance(got, dict), when=when, expected="a message", actual=got, cause="Return the message.")
        expect(_filled(got), _filled(sent), when=when, cause=cause)
        added = sorted(got.keys() - sent.keys())
        require(
            not added,
            when=when,
            expected="no field that the provider didn't send",
            actual=added,
            cause="Some providers refuse empty fields. Use exclude_none=True.",
        )


def _filled(message: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in message.items() if value is not None}


@task("05.find_dropped", hints=[
    "Use enumerate(messages), and look only at the assistant's.",
    'An empty string counts as present, so `if not message.get(...)` is too strict. Compare with None.',
])  # fmt: skip
def find_dropped(work: Any) -> None:
    answer = {"role": "assistant", "content": "Noon."}
    for what, history, expected, cause in (
        (
            "a call without reasoning",
            [user("?"), asking("a"), result("a")],
            [1],
            "Return a list of indexes, of assistant messages only.",
        ),
        (
            "a whole history",
            [user("?"), asking("a", reasoning_content="Hm."), result("a")],
            [],
            "Only assistant messages need reasoning.",
        ),
        (
            "an answer and a call, both without",
            [user("?"), answer, user("?"), asking("a"), result("a")],
            [1, 3],
            "Messages with no calls need it too.",
        ),
        (
            "an empty string",
            [user("?"), asking("a", reasoning_content=""), result("a")],
            [],
            "An empty string is accepted.",
        ),
        (
            "reasoning set to None",
            [user("?"), user("?"), asking("a", reasoning_content=None)],
            [2],
            "None is not reasoning.",
        ),
    ):
        expect(attempt(partial(work, history), when=what, cause=cause), expected, when=what, cause=cause)

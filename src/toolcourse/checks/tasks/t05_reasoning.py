import copy
from itertools import product
from typing import Any

from openai.types.chat import ChatCompletionMessage

from ...history.reading import plain_message
from ..registry import task
from ..requiring import attempt, expect, require
from .support.messages import answer, asking, result, user
from .support.trying import Tried, call


@task("05.predict", takes=dict, hints=[
    'Give each of the three the text "accepted" or "refused".',
    "The rule applies only when two things are both true of the request. Lesson 05 lists them.",
])  # fmt: skip
def predict(work: dict[str, Any]) -> None:
    for case, right in (
        ("thinking off, tools", "accepted"),
        ("thinking on, tools", "refused"),
        ("thinking on, no tools", "accepted"),
    ):
        said = str(work.get(case)).strip(" .").lower()
        expected, cause = '"accepted" or "refused"', "Keep the three keys, and give each one of those two words."
        require(said in ("accepted", "refused"), when=case, expected=expected, actual=work.get(case), cause=cause)
        cause = "Reasoning is required when thinking is on and the request has tools, and only then."
        expect(said, right, when=case, cause=cause)


def _filled(message: dict[str, Any]) -> dict[str, Any]:
    """The fields that hold something. Beside calls, no content and empty content mean the same."""
    return {key: value for key, value in message.items() if value is not None and (key, value) != ("content", "")}


@task("05.put_back", hints=[
    "Adding reasoning_content by hand fixes DeepSeek only. The check also plays other providers.",
    "The SDK's message can turn itself into a dict. Lesson 03 shows how.",
])  # fmt: skip
def put_back(work: Any) -> None:
    def put(sent: dict[str, Any], when: str, cause: str) -> Tried:
        message = ChatCompletionMessage.model_validate(copy.deepcopy(sent))
        return Tried(when, cause, plain_message(attempt(lambda: work(message), when=when, cause=cause)))

    signed = asking("a")
    signed["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    other_names = "Other providers use other names. Keep every field."
    for who, sent, cause in (
        ("DeepSeek", asking("a", "b", reasoning_content="Check the clock."), "`reasoning_content` must go back."),
        ("DeepSeek", answer(reasoning_content="Say it."), "A final answer has reasoning too, and no `tool_calls`."),
        ("DeepSeek", asking("a", reasoning_content=""), "Empty reasoning must go back too."),
        ("Ollama", asking("b", reasoning="Look."), other_names),
        ("OpenRouter", asking("c", reasoning_details=[{"type": "reasoning.encrypted", "data": "c2Vj"}]), other_names),
        ("A new provider", answer(thoughts="Say it."), other_names),
        ("Gemini", signed, "A call can carry a signature. Keep every field."),
        ("OpenAI", answer(), "Some messages have no reasoning at all."),
    ):
        tried = put(sent, f"{who} sent {sent}", cause)
        tried.require(
            isinstance(tried.value, dict), "a message, as a dict", cause="Return the message itself, not its JSON text."
        )
        added = sorted(tried.value.keys() - sent.keys())
        cause = "Some providers refuse fields that they didn't send, even empty ones. Look at exclude_none=True."
        tried.require(not added, "no field that the provider didn't send", actual=added, cause=cause)
        tried.require(_filled(tried.value) == _filled(sent), "the same message")


@task("05.find_dropped", hints=[
    "Use enumerate(messages), and look only at the assistant's.",
    'An empty string counts as present, so `if not message.get(...)` is too strict. Compare with None.',
])  # fmt: skip
def find_dropped(work: Any) -> None:
    ask, system = user("When?"), {"role": "system", "content": "Be brief."}
    for history, expected, cause in (
        ([ask, asking("a"), result("a")], [1], "Return a list of indexes, of assistant messages only."),
        (
            [system, ask, asking("a", reasoning_content="Hm."), result("a")],
            [],
            "Messages are dicts here, and only the assistant's need reasoning.",
        ),
        ([ask, answer(), ask, asking("a"), result("a")], [1, 3], "Messages with no calls need it too."),
        ([ask, answer(reasoning_content="")], [], "An empty string is accepted."),
        ([ask, answer(reasoning_content=None)], [1], "None is not reasoning."),
        ([answer(), ask, answer()], [0, 2], "Look at every message. Two can be equal, so don't use messages.index()."),
    ):
        call(work, history, cause=cause).gives(expected)

    kinds = [(answer(), True), (answer(reasoning_content=None), True), (answer(reasoning_content="Hm."), False)]
    for replies in product(kinds, repeat=3):
        history = [message for reply, _ in replies for message in (ask, reply)]
        expected = [2 * turn + 1 for turn, (_, dropped) in enumerate(replies) if dropped]
        call(work, history, cause="Judge each assistant message on its own, in every turn.").gives(expected)

import json
from typing import Any

from ..registry import task
from .support.trying import call


def _stored(name: str, arguments: str) -> dict[str, Any]:
    return {"id": f"call_{name}", "type": "function", "function": {"name": name, "arguments": arguments}}


def _tagged(inner: Any) -> str:
    return f"<tool_call>\n{inner if isinstance(inner, str) else json.dumps(inner)}\n</tool_call>"


WEATHER, NOW = ("get_weather", {"city": "Oslo", "days": [1, 2], "hourly": True}), ("now", dict[str, Any]())
ASKS_WEATHER, ASKS_NOW = (_tagged({"name": name, "arguments": arguments}) for name, arguments in (WEATHER, NOW))


@task("13.render", hints=[
    'Collect the lines of the body in a list, and join them with "\\n" at the end.',
    'Use message.get("content") and message.get("tool_calls") or [], since either may be missing or None.',
    'For a call: json.dumps({"name": name, "arguments": json.loads(arguments)}).',
])  # fmt: skip
def render(work: Any) -> None:
    weather, now = _stored("get_weather", json.dumps(WEATHER[1])), _stored("now", "{}")
    compact = _stored("get_weather", json.dumps(WEATHER[1], separators=(",", ":")))
    layout = "A turn is <|im_start|>, the role, a line break, the body, <|im_end|> and a line break."
    anew = "Parse the arguments, and let `json.dumps` write the whole call."
    as_object = "Each tag has a line of its own, and the arguments are written as an object, not as a string."
    cases: list[tuple[dict[str, Any], str, str]] = [
        ({"role": "user", "content": "Hello."}, "user\nHello.", layout),
        ({"role": "system", "content": "Be brief.\nBe kind."}, "system\nBe brief.\nBe kind.", "Keep the role and the content."),
        ({"role": "user", "content": " Hello. "}, "user\n Hello. ", "Keep the content as it is, with its spaces."),
        ({"role": "assistant", "content": "Hi."}, "assistant\nHi.", "An answer has no `tool_calls`."),
        ({"role": "assistant", "content": "Hi.", "tool_calls": None}, "assistant\nHi.", "`tool_calls` may be None."),
        ({"role": "assistant", "content": None, "tool_calls": [weather]}, f"assistant\n{ASKS_WEATHER}", as_object),
        ({"role": "assistant", "content": None, "tool_calls": [compact]}, f"assistant\n{ASKS_WEATHER}", anew),
        ({"role": "assistant", "tool_calls": [now]}, f"assistant\n{ASKS_NOW}", "`content` may be missing."),
        ({"role": "assistant", "content": "", "tool_calls": [now]}, f"assistant\n{ASKS_NOW}", "Empty content gets no line."),
        ({"role": "assistant", "content": None}, "assistant\n", "With no content and no calls, the body is empty."),
        (
            {"role": "assistant", "content": "One moment.", "tool_calls": [weather, now]},
            f"assistant\nOne moment.\n{ASKS_WEATHER}\n{ASKS_NOW}",
            "Write the content, and then every call in order, each with its own tags.",
        ),
        (
            {"role": "tool", "tool_call_id": "call_now", "content": '{"time": "12:00"}'},
            'user\n<tool_response>\n{"time": "12:00"}\n</tool_response>',
            "A result goes in a user turn, between its tags, as it is. The id is left out.",
        ),
    ]  # fmt: skip
    for message, turn, cause in cases:
        tried = call(work, message, cause=cause)
        tried.gives(f"<|im_start|>{turn}<|im_end|>\n")
        left = tried.arguments[0]
        tried.require(left == message, "the message as it was", actual=left, cause="Don't change the message.")


@task("13.parse", hints=[
    "Write a helper that takes the text between two tags, and returns (name, arguments) or None.",
    "JSON can parse and still be no call: check that it is a dict, with a str for name and a dict for arguments.",
    'Take out only the pieces that were calls. For the thinking, text.partition("</think>")[2] is what follows it.',
])  # fmt: skip
def parse(work: Any) -> None:
    no_call = "This is not a call, so it stays in the content with its tags."
    not_calls = [
        _tagged('{"name": "now", "arguments": {'),
        _tagged("{'name': 'now', 'arguments': {}}"),
        _tagged([1]),
        _tagged({"name": "now"}),
        _tagged({"arguments": {}}),
        _tagged({"name": 7, "arguments": {}}),
        _tagged({"name": "now", "arguments": "{}"}),
        ASKS_NOW.removesuffix("\n</tool_call>"),
        json.dumps({"name": "now", "arguments": {}}),
    ]
    broken = not_calls[0]
    spread_out = _tagged(json.dumps({"name": WEATHER[0], "arguments": WEATHER[1]}, indent=2))
    thinking = "Drop a <think> block at the start before you look for calls."
    cases: list[tuple[str, str, list[Any], str]] = [
        (" It is noon.\n", "It is noon.", [], "With no tags, all of it is content, stripped at both ends."),
        (ASKS_WEATHER, "", [WEATHER], "Return (name, arguments) for a call, and take it out of the content."),
        (ASKS_NOW, "", [NOW], "Empty arguments, {}, still make a call."),
        (ASKS_NOW.replace("\n", ""), "", [NOW], "The tags may be on the same line as the JSON."),
        (_tagged({"id": 1, "name": "now", "arguments": {}}), "", [NOW], "An object with a further key is still a call."),
        (f"{ASKS_NOW}\n{spread_out}\n{ASKS_NOW}", "", [NOW, WEATHER, NOW], "Return every call in order. Its JSON may fill several lines."),
        (f"One moment. {ASKS_NOW}Done.", "One moment. Done.", [NOW], "Keep the text on both sides of a call."),
        *[(text, text, [], no_call) for text in not_calls],
        (f"{ASKS_NOW}\n{broken}\n{ASKS_WEATHER}", broken, [NOW, WEATHER], "A bad piece stays, and the good ones still count."),
        (f"<think>\nPerhaps {ASKS_NOW}? No.\n</think>\n{ASKS_WEATHER}", "", [WEATHER], thinking),
        ("\n<think>\nEasy.\n</think>\nIt is noon.", "It is noon.", [], f"{thinking} White space may come before it."),
        (f"<think>\nPerhaps {ASKS_NOW}, or", "", [], "This <think> block never ends, so the reply was cut."),
        ("Write <think> and </think>.", "Write <think> and </think>.", [], "Only a block at the start is thinking."),
        ("<think>Hm.</think>It ends with </think>.", "It ends with </think>.", [], "The block ends at the first </think>."),
    ]  # fmt: skip
    for text, content, calls, cause in cases:
        tried, due = call(work, text, cause=cause), repr((content, calls))
        is_pair = isinstance(tried.value, tuple | list) and len(tried.value) == 2
        tried.require(is_pair and isinstance(tried.value[1], tuple | list), due, cause="Return (content, calls).")
        found = [tuple(one) if isinstance(one, list) else one for one in tried.value[1]]
        tried.require((tried.value[0], found) == (content, calls), due)

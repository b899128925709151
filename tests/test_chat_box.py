"""Lesson 14's chat, with the lesson's own `respond`."""

import json

import pytest
from support import ROOT, run_in_process

from toolcourse import diagnose, scripted
from toolcourse.widgets import chat_box


@pytest.fixture
def lesson():
    return run_in_process(ROOT / "notebooks" / "14_a_chat.ipynb")


def say(chat, text):
    field, send = chat.children[3].children
    field.value = text
    send.click()
    return field


def shown(widget):
    own = getattr(widget, "value", "")
    return (own if isinstance(own, str) else "") + "".join(map(shown, getattr(widget, "children", ())))


def test_turns_are_kept_counted_and_open_at_their_question(lesson):
    chat = chat_box(lesson["respond"], lesson["tools"], who="the stand-in")
    for text in ("What is the latest version of httpx?", "  ", "And flask?"):
        assert not say(chat, text).value.strip()
    assert f"<b>{20_000 - lesson['chat']['tokens_left']:,} tokens</b> so far, in 2 turns" in shown(chat)
    saved = json.loads(lesson["saved"].read_bytes())
    assert len(saved) == 9 and not diagnose(saved)
    chat.children[2].children[1].children[1].children[0].click()
    assert "And flask?" in shown(chat.children[-1]) and "Flask" not in shown(chat.children[-1])


def test_a_turn_with_no_answer_says_why_and_keeps_the_question(lesson):
    chat = chat_box(lesson["respond"], who="a script")
    lesson["client"] = scripted({"content": "<i>We owe you 12", "finish_reason": "length"})
    assert say(chat, "<b>How much?").value == "<b>How much?"
    assert "cut_off" in shown(chat) and "&lt;i&gt;We owe" in shown(chat) and "&lt;b&gt;How much" in shown(chat)
    assert len(lesson["chat"]["history"]) == 1
    lesson["chat"]["tokens_left"] = 0
    say(chat, "Hello?")
    assert "token_budget" in shown(chat)


@pytest.mark.parametrize(
    ("respond", "says"), [(lambda text, on_text: 1 / 0, "ZeroDivisionError"), (lambda text, on_text: "Hi", "result of")]
)
def test_a_bug_in_respond_is_shown(respond, says):
    chat = chat_box(respond, who="nobody")
    assert say(chat, "Hello?").value == "Hello?" and says in shown(chat)

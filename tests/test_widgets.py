import html.parser
import json
import re

import ipywidgets as w
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage
from support import tool

from toolcourse import check, self_test, step_through, widgets
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.widgets.markup import json_block

EVIL = '<script>alert(1)</script>"><img src=x onerror=alert(1)>'
CALL = {"id": EVIL, "type": "function", "function": {"name": EVIL, "arguments": EVIL}}
MESSAGE = {"role": "assistant", "content": EVIL, "reasoning_content": EVIL, "tool_calls": [CALL]}
HISTORY = [user(EVIL), MESSAGE, result(EVIL) | {"content": EVIL * 20}, result(EVIL), {"role": EVIL}]
TOOL = tool(EVIL, EVIL)


def fail(*_, **__):
    raise ValueError(EVIL)


def parts(widget, kind):
    return [widget] * isinstance(widget, kind) + [
        part for child in getattr(widget, "children", ()) for part in parts(child, kind)
    ]


def everything_shown(panel):
    """The HTML of every state that the controls can reach."""

    def now():
        return "".join(part.value for part in parts(panel, w.HTML))

    shown = [panel.static, now()]
    for toggled in (False, True):
        for toggle in parts(panel, w.ToggleButton):
            toggle.value = toggled
        for slider in parts(panel, w.IntSlider):
            for position in range(slider.max + 1):
                slider.value = position
                shown.append(now())
    for button in parts(panel, w.Button):
        button.click()
        shown.append(now())
    return "".join(shown)


def tags_in(text):
    tags, parser = set(), html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(text)
    return tags


@pytest.mark.parametrize(
    "make",
    [
        lambda: step_through(HISTORY, [TOOL]),
        lambda: widgets.browse({EVIL: HISTORY}),
        lambda: widgets.description_playground(lambda *_: MESSAGE, TOOL, EVIL),
        lambda: widgets.description_playground(fail, TOOL, EVIL),
        lambda: widgets.be_the_model([user(EVIL)], [TOOL], lambda *_: EVIL),
        lambda: widgets.timeline({EVIL: [(EVIL, 0, 1)]}),
        lambda: widgets.break_history({"messages": HISTORY}, fail),
        lambda: widgets.scrub([{"choices": [{"delta": MESSAGE}]}], lambda _: (MESSAGE, EVIL)),
        lambda: widgets.ask_approval(EVIL, EVIL, lambda _: EVIL),
        lambda: widgets.side_by_side({EVIL: {EVIL: MESSAGE}}),
        lambda: widgets.prompt_view({"messages": HISTORY, "tools": [TOOL]}, EVIL * 9, EVIL * 2, MESSAGE),
        lambda: widgets.run_on_click([1], lambda _: {EVIL: EVIL}, [], EVIL),
    ],
)
def test_markup_stays_text(make):
    shown = everything_shown(make())
    assert "&lt;script&gt;" in shown and not tags_in(shown) & {"script", "img"}


def test_markup_stays_text_in_verdicts_and_self_tests(tmp_path):
    (tmp_path / "q.toml").write_text(f"[[q]]\nask = '{EVIL}'\noptions = [{{say = '{EVIL}', why = '{EVIL}'}}]")
    verdict = check("09.key", fail)._repr_mimebundle_()["text/html"]
    for shown in (verdict, everything_shown(self_test("q", tmp_path / "q.toml"))):
        assert "&lt;script&gt;" in shown and not tags_in(shown) & {"script", "img"}


@given(
    st.recursive(
        st.text('{[ "\n,]}a', max_size=4),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("a{", max_size=2), inner),
    )
)
def test_raw_json_is_still_the_same_json(value):
    assert json.loads(html.unescape(json_block(value).partition(">")[2].removesuffix("</pre>"))) == value


def test_the_prompt_view_marks_each_part_at_its_own_place():
    call = {"id": "a", "type": "function", "function": {"name": "now", "arguments": "{}"}}
    dropped = {"role": "system", "content": "Not printed."}
    messages = [user("now"), {"role": "assistant", "tool_calls": [call]}, user("now"), dropped]
    definition, written = "{'name': 'now', 'description': 'Tell it now'}", '{"name": "now", "arguments": {}}'
    prompt = f"It is now 2027.\n{definition}\n[user] now\n{written}\n[user] now\n"
    request = {"messages": messages, "tools": [tool("now", "Tell it now")]}
    panel = widgets.prompt_view(request, prompt, "Noon.", {"role": "assistant", "content": "Noon."})
    shown = html.unescape(parts(panel, w.HTML)[-1].value)
    marked = re.sub(r'<span class="tc-part[^>]*><b[^>]*>(\w)</b>(.*?)</span>', r"\1(\2)", shown)
    assert f"It is now 2027.\nA({definition})\n[user] B(now)\nC({written})\n[user] D(now)\n" in marked
    assert "F(Noon.)" in marked and "Not found" in panel.static


def test_sdk_objects_and_dicts_look_the_same():
    history = [user("?"), asking("a", "b"), result("b"), result("a")]
    mixed = [history[0], ChatCompletionMessage.model_validate(history[1]), *history[2:]]
    assert step_through(mixed).static == step_through(history).static


def test_a_broken_history_is_flagged_but_an_unfinished_one_is_not():
    assert "Problem" not in everything_shown(step_through([user("?"), asking("a")]))
    rows = step_through([user("?"), asking("a"), result("a"), result("x")]).static.split("<tr>")[2:]
    assert ["Problem" in row for row in rows] == [False, False, False, True]
    assert "empty" in everything_shown(step_through([]))


@pytest.mark.parametrize(
    ("history", "at_fault"),
    [
        ([user("?"), asking("a"), result("x")], 2),
        ([user("?"), asking("a", "b"), user("Be brief."), result("a"), result("b")], 2),
        ([user("?"), asking("a"), result("a") | {"role": "user"}], 2),
        ([user("?"), asking("a"), asking("a"), result("a")], 2),
        ([user("?"), asking("a", "b"), result("a"), user("And?")], 1),
        ([result("a"), result("b"), user("?")], 0),
    ],
)
def test_the_stepper_marks_the_message_at_fault_and_no_other(history, at_fault):
    panel = step_through(history)
    assert [index for index, row in enumerate(panel.static.split("<tr>")[2:]) if "Problem" in row] == [at_fault]
    shown = everything_shown(panel)
    assert f"is broken</b> at message {at_fault}." in shown and "next request needs" not in shown


def test_the_stepper_says_which_calls_still_wait():
    shown = everything_shown(step_through([user("?"), asking("a"), result("a"), asking("b", "c"), result("b")]))
    assert 'needs a result for <b class="tc-mark tc-mark-2">C</b>.' in shown


@pytest.mark.parametrize(
    ("label", "refusal", "at_fault"),
    [
        ("Drop the assistant message", "must be a response to a preceeding message", 1),
        ("Drop a result", "did not have response messages: b", 1),
        ("Change an id", "must be a response to a preceeding message", 2),
        ("Strip the reasoning", "must be passed back", 1),
    ],
)
def test_each_break_shows_the_providers_symptom_and_one_cause(course, label, refusal, at_fault):
    history = [user("?"), asking("a", "b", reasoning_content="Hm."), result("a"), result("b")]
    request = {"model": "practice", "messages": history, "tools": [tool("get_time", "")], **course.thinking(True)}
    panel = widgets.break_history(request, course.client.chat.completions.create)
    buttons = {button.description: button for button in parts(panel, w.Button)}
    buttons[label].click()
    buttons["Resend"].click()
    symptom, _, cause = parts(panel, w.HTML)[-1].value.partition("What diagnose says")
    assert refusal in symptom and cause.count("Repair:") == 1 and f"<pre>messages[{at_fault}]:" in cause


def test_what_is_drawn_stays_small_however_large_the_history():
    long = [user("?"), *[asking("a"), result("a")] * 1000, asking("a"), result("a") | {"content": "x" * 5_000_000}]
    panel = step_through(long)
    stepper = panel.children[1]
    stepper.controls.slider.value = stepper.controls.slider.max
    assert "5,000,000 characters" in stepper.view.value
    assert len(stepper.view.value) < 30_000 and len(panel.static) < 40_000


def test_nothing_acts_before_a_click_and_an_approval_acts_once():
    acts = []
    batch = widgets.run_on_click([1, 2], lambda job: {"job": job}, acts, "someone")
    approval = widgets.ask_approval("pay", {"note": "x" * 30_000, "amount": 1250}, acts.append)
    assert acts == [] and "2 requests" in batch.static and "1250" in approval.static
    for button in 2 * (parts(batch, w.Button) + parts(approval, w.Button)):
        button.click()
    assert acts == [{"job": 1}, {"job": 2}, True]

import asyncio
import html.parser
import json
import re

import ipywidgets as w
import nbformat
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage
from support import tool

from toolcourse import check, self_test, step_through, widgets
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.widgets.markup import json_block
from toolcourse.widgets.saved import VIEW, Contents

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


def text_now(panel):
    shown = "".join(part.value for part in parts(panel, w.HTML)[1:])  # the first is the style sheet
    return html.unescape(re.sub("<[^>]*>", "", shown))


def press(panel, label):
    (button,) = [button for button in parts(panel, w.Button) if button.description == label]
    button.click()


def field(panel, label):
    return next(one for one in parts(panel, w.Text) if one.description == label)


def press_enter(text):
    """As the page does it: Enter, and then the text."""

    async def in_a_kernel():
        typed, text.value = text.value, ""
        text._handle_custom_msg({"event": "submit"}, [])
        text.value = typed

    asyncio.run(in_a_kernel())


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
    assert f"is broken</b> at message {at_fault} (step " in shown and "next request needs" not in shown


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


def notebook_showing(*shown):
    bundles = [widget._repr_mimebundle_() for widget in shown]
    outputs = [nbformat.v4.new_output("display_data", one[0] if isinstance(one, tuple) else one) for one in bundles]
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)], metadata={"widgets": {}})


@pytest.fixture
def contents(tmp_path):
    manager = Contents(root_dir=str(tmp_path))
    manager.notary = nbformat.sign.NotebookNotary(data_dir=str(tmp_path), db_file=":memory:")
    return manager


def test_a_notebook_that_was_saved_elsewhere_opens_with_plain_copies(contents, tmp_path):
    chart = widgets.interval_chart(pd.DataFrame({"rate": [0.5], "low": [0.4], "high": [0.6]}), "Rates")
    nbformat.write(notebook_showing(step_through([user("Which?")]), chart), tmp_path / "old.ipynb")
    opened = asyncio.run(contents.get("old.ipynb"))["content"]
    stepper, picture = (output.data for output in opened.cells[0].outputs)
    assert VIEW not in stepper | picture and "widgets" not in opened.metadata
    assert "Which?" in stepper["text/html"] and stepper["text/html"].count("run this cell") == 1
    assert "run this cell again" in stepper["text/html"] and picture["image/png"] == chart.png


def test_saving_leaves_a_learners_own_widget_and_other_files_alone(contents, tmp_path):
    notebook = notebook_showing(step_through([user("?")]), w.IntSlider())
    asyncio.run(contents.save({"type": "notebook", "content": notebook}, "mine.ipynb"))
    saved = nbformat.read(tmp_path / "mine.ipynb", 4)
    assert [VIEW in output.data for output in saved.cells[0].outputs] == [False, True] and "widgets" in saved.metadata
    asyncio.run(contents.save({"type": "file", "format": "text", "content": VIEW}, "notes.txt"))
    assert asyncio.run(contents.get("notes.txt"))["content"] == VIEW


def test_sending_a_batch_again_does_the_work_again_and_replaces_its_rows():
    wording, results = ["vague"], [{"kept": "from before"}]
    batch = widgets.run_on_click([1, 2], lambda job: {"wording": wording[0]}, results, "someone")
    press(batch, "Send 2 requests")
    wording[0] = "clear"
    press(batch, "Send 2 requests again")
    assert results == [{"kept": "from before"}, {"wording": "clear"}, {"wording": "clear"}]
    assert "Done: 2 results, from run 2" in text_now(batch) and "vague" not in text_now(batch)


@pytest.mark.parametrize(("error", "said"), [(KeyboardInterrupt(), "Interrupted"), (OSError("down"), "OSError: down")])
@pytest.mark.parametrize(("label", "sent_next"), [("Send the other 2", [2, 3]), ("Send 3 requests again", [1, 2, 3])])
def test_a_batch_that_stops_says_how_far_it_got_and_leaves_no_score(error, said, label, sent_next):
    sent, results, errors = [], [], []

    def work(job):
        if job == 2 and errors:
            raise errors.pop()
        sent.append(job)
        return {"job": job}

    batch = widgets.run_on_click([1, 2, 3], work, results, "someone")
    press(batch, "Send 3 requests")
    errors.append(error)
    press(batch, "Send 3 requests again")
    assert results == [] and "Done" not in text_now(batch)
    assert "stopped after 1 of 3" in text_now(batch) and said in text_now(batch)
    sent.clear()
    press(batch, label)
    assert sent == sent_next and results == [{"job": 1}, {"job": 2}, {"job": 3}]


def test_each_history_opens_on_its_last_step_under_its_whole_label():
    label = "Expected " + "a long call, " * 30
    browser = widgets.browse({"short": [user("?"), asking("a")], label: [user("?"), asking("b"), result("b")]})
    assert "Step 3 of 3" in text_now(browser)
    press(browser, "Open another")
    assert "Step 4 of 4" in text_now(browser) and label in text_now(browser)


@pytest.mark.parametrize(
    ("answer", "refused"), [('{"error": "No such tool."}', True), ('{\n  "error": "No."}', True), ('{"v": 1}', False)]
)
def test_being_the_model_tells_an_error_from_a_result(answer, refused):
    game = widgets.be_the_model([user("?")], [tool("now", "")], lambda *_: answer)
    press_enter(field(game, "Arguments"))
    assert answer in text_now(game) and "ran your call" not in text_now(game)
    assert ("it refused your call" in text_now(game)) == refused


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("tools", [None, [], [tool("now", "")]])
def test_a_request_says_when_the_stepper_was_not_given_its_tools(tools, raw):
    stepper = step_through([user("?"), asking("a")], tools)
    parts(stepper, w.ToggleButton)[0].value = raw
    assert "not shown" not in text_now(stepper)
    press(stepper, "Next")
    assert ("not shown" in text_now(stepper)) == (tools is None)


def test_enter_asks_in_the_playground_and_each_try_keeps_its_question():
    playground = widgets.description_playground(lambda *_: asking("a"), tool("now", ""), "First?")
    press(playground, "Ask")
    field(playground, "Question").value = "Second?"
    assert "Try 2" not in text_now(playground)
    press_enter(field(playground, "Question"))
    assert re.search(r"Try 2.*Second\?.*Try 1.*First\?", text_now(playground))


def test_advice_shows_its_code_as_code_but_a_message_stays_as_written():
    history = [user("Run `this`."), asking("a"), {"role": "tool", "content": "1"}]
    broken = widgets.break_history({"messages": history}, fail)
    press(broken, "Resend")
    for shown in (step_through(history).static, parts(broken, w.HTML)[-1].value):
        assert "<code>tool_call_id</code>" in shown and "`" not in shown.replace("`this`", "")
    assert "Run `this`." in step_through(history).static


def test_the_break_that_is_on_is_named_and_marked():
    panel = widgets.break_history({"messages": [user("?"), asking("a"), result("a")]}, fail)

    def marked():
        return [button.description for button in parts(panel, w.Button) if "tc-on" in button._dom_classes]

    for label in ("Drop a result", "Change an id"):
        press(panel, label)
        press(panel, "Resend")
        assert marked() == [label] and f"is on: {label}" in text_now(panel)
    press(panel, "Repair")
    assert marked() == [] and "No break is on" in text_now(panel)


@pytest.mark.parametrize(
    ("arguments", "finish", "said", "green"),
    [
        ('{"n": 12}', "tool_calls", "Now parse", True),
        ('{"n": 12', "tool_calls", "are not JSON", False),
        ('{"n": 12}', "length", "was cut", False),
        ('{"n": 12', None, "was cut", False),
    ],
)
def test_the_scrubber_is_green_only_for_a_finished_stream_of_whole_calls(arguments, finish, said, green):
    message = {"tool_calls": [{"id": "a", "function": {"name": "pay", "arguments": arguments}}]}
    scrubber = widgets.scrub([{}], lambda _: (message, finish))
    assert said in text_now(scrubber) and "Not yet" not in text_now(scrubber)
    assert ("tc-good" in parts(scrubber, w.HTML)[-1].value) == green

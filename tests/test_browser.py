"""Each kind of widget, in real JupyterLab."""

import re
import shutil

import pytest
from lab import PANEL, find_browser, jupyter_lab
from nbformat.v4 import new_code_cell, new_notebook
from support import ROOT

from toolcourse.commands import notebooks

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is in requirements-dev.txt").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.skipif(not find_browser(), reason="no Chromium on PATH or in TOOLCOURSE_BROWSER")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running


def press(widget, label):
    widget.get_by_role("button", name=label).first.click()


def test_the_stepper_by_mouse_and_keyboard_and_after_reopening(lab):
    page = lab.run()
    stepper = lab.widget("stepper")
    expect(stepper).to_contain_text("Step 1 of 6")
    press(stepper, "Next")
    expect(stepper).to_contain_text("What your program sends in request 1")
    page.keyboard.press("Enter")
    expect(stepper).to_contain_text("The model asks for 1 call")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(stepper).to_contain_text("[stand-in] For httpx")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(stepper).to_contain_text("Step 5 of 6")
    press(stepper, "Raw JSON")
    expect(stepper).to_contain_text('"tool_call_id"')
    press(stepper, "Back")
    expect(stepper).to_contain_text("Step 4 of 6")
    press(stepper, "First")
    expect(stepper).to_contain_text("Step 1 of 6")

    quiz = lab.widget("self-test")
    expect(quiz).not_to_contain_text("is right")
    press(quiz, "A function that the program ran")
    expect(quiz).to_contain_text("b is right")

    lab.command("docmanager:save")
    page = lab.open("notebooks/00_start_here.ipynb")
    expect(page.locator(".jp-OutputArea", has_text="Stepper: this is a saved copy")).to_contain_text("get_pypi_info")
    expect(page.locator(".jp-Notebook")).not_to_contain_text("Error displaying widget")


def run_cells(lab, name, *sources):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [
        new_code_cell(source) for source in ("from toolcourse import *\nfrom toolcourse.widgets import *", *sources)
    ]
    notebooks.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), lab.folder / name)
    return lab.run(name)


@pytest.mark.slow
def test_after_a_restart_a_widget_says_to_run_it_again_and_so_does_its_saved_copy(lab):
    page = run_cells(lab, "restarted.ipynb", "ask_approval('pay', {'amount': 1250}, lambda approved: 'Paid.')")
    approval = lab.widget("approval")
    approve = approval.get_by_role("button", name="Approve")
    expect(approve).to_have_css("pointer-events", "auto")
    page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    expect(approve).to_have_css("pointer-events", "none")
    expect(approve).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    notice, *icons = approval.evaluate(
        "panel => [panel, ...panel.querySelectorAll('*')].map(part => getComputedStyle(part, '::before').content)"
    )
    assert "run this cell again" in notice and set(icons) == {"none"}

    lab.command("docmanager:save")  # JupyterLab saves no state for a dead widget
    assert "widget-view" not in (lab.folder / "restarted.ipynb").read_text(encoding="utf-8")
    page = lab.open("restarted.ipynb")
    copy = page.locator(".jp-OutputArea", has_text="run this cell again")
    expect(copy).to_contain_text("1250")
    expect(copy.get_by_role("button", name="Approve")).to_have_count(0)
    lab.command("notebook:run-all-cells")
    press(lab.widget("approval"), "Approve")
    expect(lab.widget("approval")).to_contain_text("Paid.")
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")
    expect(page.get_by_role("button", name="Approve")).to_have_css("pointer-events", "none")


@pytest.mark.slow
def test_the_stepper_fits_a_projector_and_keeps_the_current_message_in_view(lab):
    page = run_cells(lab, "projected.ipynb", "step_through(recorded('thinking'))")
    stepper = lab.widget("stepper")
    lab.command("application:toggle-presentation-mode")
    page.evaluate("jupyterapp.shell.expandLeft()")
    press(stepper, "Last")
    expect(stepper).to_contain_text("Step 6 of 6")
    stepper.evaluate("element => element.scrollIntoView()")
    expect(stepper).to_be_in_viewport(ratio=0.99)
    expect(stepper.locator(".tc-message.tc-now")).to_be_in_viewport(ratio=0.9)
    expect(stepper.locator(".tc-step.tc-now")).to_be_in_viewport(ratio=0.9)
    lab.command("application:toggle-presentation-mode")


@pytest.mark.slow
def test_a_shipped_notebook_shows_its_content_before_it_is_run(lab):
    shutil.copy(ROOT / "notebooks" / "04_parallel_calls.ipynb", lab.folder / "shipped.ipynb")
    page = lab.switch_to("shipped.ipynb")
    expect(page.locator(".jp-OutputArea table").first).to_contain_text("get_pypi_info")
    expect(page.locator(".jp-Notebook")).not_to_contain_text("Error displaying widget")
    lab.command("notebook:run-all-cells")
    expect(lab.widget("timeline").locator(".tc-bar")).to_have_count(4)


@pytest.mark.slow
def test_a_gauntlet_failure_links_to_its_lesson(lab):
    exercise = notebooks.read(lab.folder / "exercises" / "12_gauntlet.ipynb")
    starter = next(cell for cell in exercise.cells if cell.source.startswith("def my_loop"))
    starter.source = starter.source.replace("raise NotImplementedError", "return None")
    notebooks.write(exercise, lab.folder / "exercises" / "attempt.ipynb")
    page = lab.run("exercises/attempt.ipynb")
    expect(lab.widget("history-browser")).to_contain_text(re.compile(r"Step (\d+) of \1\."))
    page.get_by_role("row", name="An unknown tool").get_by_role("link").click()
    expect(page.get_by_role("heading", name="06 · Bad parameters")).to_be_visible()


@pytest.mark.slow
def test_the_playground(lab):
    lab.run("notebooks/01_tool_description.ipynb")
    playground = lab.widget("playground")
    press(playground, "Ask")
    expect(playground).to_contain_text("Try 1: no call")
    playground.get_by_label("Description").fill("<script>x</script> Gives the latest version of a package.")
    playground.get_by_label("Question").press("Enter")
    expect(playground).to_contain_text("Try 2: a call. lookup: “<script>x</script>")


@pytest.mark.slow
def test_being_the_model(lab):
    lab.run("notebooks/02_single_call.ipynb")
    game = lab.widget("you-be-the-model")
    game.get_by_label("Arguments").fill('{"package": "flask"}')
    press(game, "Send the call")
    expect(game).to_contain_text('"requires_python": ">=3.9"')


@pytest.mark.slow
def test_breaking_a_history(lab):
    lab.run("notebooks/07_troubleshooting.ipynb")
    history = lab.widget("breakable-history")
    for fault, error in (
        ("Drop the assistant", "preceeding"),
        ("Strip the reasoning", "passed back"),
        ("Repair", "Accepted"),
    ):
        press(history, fault)
        press(history, "Resend")
        expect(history).to_contain_text(error)


@pytest.mark.slow
def test_the_scrubber(lab):
    lab.run("notebooks/08_streaming.ipynb")
    scrubber = lab.widget("scrubber")
    expect(scrubber).to_contain_text("Run nothing yet")
    press(scrubber, "Last")
    expect(scrubber).to_contain_text("Now parse, check and run")


@pytest.mark.slow
def test_approval_does_not_block_run_all(lab):
    lab.run("notebooks/09_safe_actions.ipynb")
    lab.widget("self-test")
    approval = lab.widget("approval")
    press(approval, "Approve")
    expect(approval).to_contain_text("('Elm', '2027-03-02', '14:00')")


@pytest.mark.slow
def test_protocols_side_by_side(lab):
    lab.run("notebooks/10_four_protocols.ipynb")
    wires = lab.widget("side-by-side")
    wires.get_by_role("button", name="Request 2").press("Enter")
    expect(wires).to_contain_text("functionResponse")
    expect(wires).to_contain_text("tool_call_id")


@pytest.mark.slow
def test_failures_open_in_the_stepper_and_a_batch_runs_on_a_click(lab):
    page = lab.run("notebooks/11_measuring_descriptions.ipynb")
    failures = lab.widget("history-browser")
    label = "clear, needless call: Explain what a Python decorator is. Expected: no call"
    failures.get_by_label("Open").select_option(label)
    expect(failures).to_contain_text('"decorator"')
    press(failures, "Open another")
    expect(failures.locator(".tc-message").first).to_contain_text("Thanks, that is all")
    expect(page.get_by_alt_text("Right first replies, of 48: vague 50%")).to_be_attached()
    batch = lab.widget("batch")
    press(batch, "Send 6 requests")
    expect(batch).to_contain_text("Done: 6 results, from run 1")
    press(batch, "Send 6 requests again")
    expect(batch).to_contain_text("Done: 6 results, from run 2")


@pytest.mark.slow
def test_the_chat_takes_a_question_that_is_typed_and_entered_at_once(lab):
    page = lab.run("notebooks/14_a_chat.ipynb")
    chat = lab.widget("chat")
    chat.get_by_role("textbox").click()
    page.keyboard.type("What is the latest version of httpx?\n")
    expect(chat).to_contain_text("Turn 1: 1 call")
    page.keyboard.type("And pandas?")
    chat.get_by_role("button", name="Send").dblclick()
    expect(chat).to_contain_text("For pandas")
    press(chat, "Step through")
    expect(chat).to_contain_text("Turn 1, from its question on")
    expect(chat).to_contain_text("so far, in 2 turns")

"""The notebooks in JupyterLite, on the built site."""

import json
import os
import shutil
import sys

import pytest
from lab import PANEL
from playwright.sync_api import expect
from support import LESSONS, ROOT, SOLUTIONS, toolcourse
from visiting import CLASSROOM, Visitor, visiting

from toolcourse.checks.verdict import MIME
from toolcourse.commands import notebooks

sys.path.append(str(ROOT / "scripts"))
from website.pages import NOT_IN_BROWSER  # noqa: E402

EXERCISES = [ROOT / "exercises" / path.name for path in SOLUTIONS]
HTTPXX = "exercises/03_httpxx.ipynb"
NOTICE = "Not in the browser"


def text_of(cell):
    """All that a cell shows as plain text, but for the note on where work is kept."""
    pieces = [one.get("text") or one.get("data", {}).get("text/plain") or one["traceback"] for one in cell["outputs"]]
    return "".join(text for text in map("".join, pieces) if not text.startswith("This notebook runs in your browser"))


def verdicts(cells):
    shown = [output.get("data", {}) for cell in cells for output in cell["outputs"]]
    return {data[MIME]["task"]: data[MIME]["status"] for data in shown if MIME in data}


def solution(start):
    return [cell.source for cell in notebooks.read(SOLUTIONS[2]).cells if cell.source.startswith(start)][-1]


@pytest.mark.parametrize("path", LESSONS + SOLUTIONS + EXERCISES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_each_cell_shows_what_it_does_on_a_computer_or_says_why_not(visit, path):
    name, visitor = f"{path.parent.name}/{path.name}", visit()
    visitor.open(name)
    cells, expected = visitor.run_all(), notebooks.code_cells(notebooks.read(path))
    assert not [text_of(cell) for cell in cells if any(one["output_type"] == "error" for one in cell["outputs"])]
    stopped = [cell for cell in cells if NOTICE in text_of(cell)]
    assert bool(stopped) == (name.replace("solutions/", "exercises/") in NOT_IN_BROWSER)
    for cell, on_a_computer in zip(cells, expected, strict=True):
        if cell not in stopped:
            assert text_of(cell) == text_of(on_a_computer)
    assert set(verdicts(cells).values()) <= {"not attempted" if path in EXERCISES else "passed"}
    assert sum(visitor.served) <= 40_000_000


@pytest.mark.parametrize("host", ["127.0.0.1", CLASSROOM])
def test_from_a_page_to_its_widgets_and_back_after_a_reload(visit, host):
    visitor = visit(host, viewport={"width": 1280, "height": 9000})
    page = visitor.read("notebooks/04_parallel_calls.html")
    page.get_by_role("link", name="Run it here").click()
    visitor.wait_for_the_kernel()
    visitor.run_all()
    stepper = page.locator(".tc-stepper").first
    for label, shown in (("Next", "Step 2 of 7"), ("Last", "[stand-in]")):
        stepper.get_by_role("button", name=label).click()
        expect(stepper).to_contain_text(shown)
    expect(page.locator(".tc-timeline")).to_contain_text("In threads")
    expect(page.locator(".jp-Notebook")).to_contain_text("File → Download")

    page.wait_for_function(f"!{PANEL}.model.dirty")
    page.reload()
    visitor.wait_for_the_kernel()
    visitor.rewrite("self_test", "a change")
    page.wait_for_function(f"!{PANEL}.model.dirty")
    expect(page.locator(".jp-DirListing")).not_to_contain_text("Copy")  # one tab is no conflict
    expect(page.locator(".jp-OutputArea", has_text="run this cell again").first).to_contain_text("get_pypi_info")
    expect(page.locator(".jp-Notebook")).not_to_contain_text("Loading widget")


def test_on_a_phone_the_notebook_has_the_screen_and_the_keyboard(visit):
    visitor = visit(viewport={"width": 375, "height": 740})
    visitor.open("notebooks/00_start_here.ipynb")
    assert visitor.page.locator(".jp-Notebook").bounding_box()["width"] > 280
    for _ in range(2):
        visitor.page.keyboard.press("Shift+Enter")
    expect(visitor.page.locator(".jp-Notebook")).to_contain_text("Answering:")


def test_a_flood_of_output_is_cut_and_the_stop_button_ends_it(visit):
    visitor = visit()
    visitor.open("notebooks/00_start_here.ipynb")
    page = visitor.page
    for flood, end in (("while True: print('again')", "is left out"), ("while True: display(1)", "more outputs")):
        page.evaluate(f"{PANEL}.model.sharedModel.insertCell(0, {{cell_type: 'code', source: {json.dumps(flood)}}})")
        page.locator(".jp-InputPrompt").first.click()
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-OutputArea").first).to_contain_text(end)
        page.get_by_role("button", name="Interrupt the kernel").click()
        page.locator(".jp-Dialog .jp-mod-accept").click()
        visitor.wait_for_the_kernel()


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n        try: len('')\n        except Exception: pass",
        "__import__('time').sleep(9e9)",
    ],
    ids=["spins", "catches", "sleeps"],
)
def test_an_endless_loop_gets_a_verdict_and_the_kernel_goes_on(visit, body):
    visitor = visit()
    visitor.open(HTTPXX)
    visitor.rewrite("def my_loop", f"def my_loop(*_):\n    {body}")
    visitor.rewrite("def get_pypi_info", solution("def get_pypi_info"))
    cells = visitor.run_all()
    assert list(verdicts(cells).values()) == ["passed", "failed", "not attempted"]
    assert "A loop that never ends" in "".join(map(text_of, cells))


def test_only_the_stand_in_answers_and_what_cannot_run_takes_one_line(visit):
    visitor = visit()
    visitor.open("notebooks/00_start_here.ipynb")
    tries = [
        "from toolcourse import connect, hint; connect('deepseek'); hint('04.stars')",
        "import httpx; httpx.get('http://127.0.0.1:9/')",
        "import subprocess; subprocess.run(['ls'])",
        "import threading; threading.Thread().start()",
        "!ls",
        "%pip install requests",
        "import numpy as np",
        "np.zeros(1)",
        "while True: pass",
    ]
    cells = [{"cell_type": "code", "source": source, "metadata": {}, "outputs": []} for source in tries]
    visitor.page.evaluate(f"cells => {PANEL}.model.fromJSON({{...{PANEL}.model.toJSON(), cells}})", cells)
    who, *notices, endless = map(text_of, visitor.run_all())
    assert "stand-in" in who and "Hint 1" in who
    assert all(text.startswith(NOTICE) and text.count("\n") == 1 for text in notices), notices
    assert "was stopped after" in endless


def test_work_survives_a_reload_and_a_release_and_can_be_marked(site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "site")
    for path in copy.rglob("*.ipynb"):
        os.utime(path, (1e9, 1e9))  # the older a file, the longer a browser trusts its cache
    with visiting(copy) as visit:
        visitor = visit()
        visitor.open("exercises/04_github_stars.ipynb")  # only looked at
        visitor.page.wait_for_function(f"!{PANEL}.model.dirty")
        visitor.open(HTTPXX)
        visitor.rewrite("def get_pypi_info", solution("def get_pypi_info"))
        visitor.page.wait_for_function(f"!{PANEL}.model.dirty")  # saved with no click
        for name in (HTTPXX, "exercises/04_github_stars.ipynb"):
            released = copy / "run" / "files" / name
            released.write_bytes(released.read_bytes().replace(b"# Exercise", b"# Newer exercise"))
        visitor.page.reload()
        visitor.wait_for_the_kernel()
        assert verdicts(visitor.run_all())["03.not_found"] == "passed"
        visitor.page.wait_for_function(f"!{PANEL}.model.dirty")
        visitor.page.get_by_role("menuitem", name="File", exact=True).click()
        with visitor.page.expect_download() as download:
            visitor.page.get_by_role("menuitem", name="Download", exact=True).click()
        download.value.save_as(tmp_path / "work" / download.value.suggested_filename)
        visitor.open("exercises/04_github_stars.ipynb")
        expect(visitor.page.get_by_role("heading", name="Newer exercise 04")).to_be_visible()
    marks = json.loads(toolcourse("check", tmp_path / "work", "--json").stdout)
    assert [row["status"] for row in marks] == ["passed", "not attempted", "not attempted"]


FILES = "jupyterapp.serviceManager.contents"


def stored(tab, path):
    return tab.page.evaluate(f"{FILES}.get('{path}', {{content: true}})")["content"]


def copies(tab):
    return [file["path"] for file in stored(tab, "exercises") if "copy" in file["name"]]


def wait_until_it_shows(tab, text):
    """In any of its panels, since the launcher may come to the front when a notebook is closed."""
    panels = "[...jupyterapp.shell.widgets('main')]"
    tab.page.wait_for_function(f"{panels}.some(panel => panel.model?.toString().includes('{text}'))")


def test_a_second_tab_takes_a_notebook_over_with_its_unsaved_work(visit):
    first = visit()
    first.open(HTTPXX)
    first.rewrite("def my_loop", "import asyncio\nwhile True:\n    print('first work')\n    await asyncio.sleep(1)")
    first.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    second = Visitor(first.page.context.new_page(), first.url, [])
    second.open(HTTPXX)
    expect(first.page.get_by_text("was closed here").first).to_be_visible(timeout=60_000)
    wait_until_it_shows(second, "first work")

    second.rewrite("def get_pypi_info", "second work")
    first.page.evaluate(f"void jupyterapp.commands.execute('docmanager:open', {{path: '{HTTPXX}'}})")
    wait_until_it_shows(first, "second work")
    expect(second.page.get_by_text("was closed here").first).to_be_visible(timeout=60_000)
    assert "first work" in str(stored(first, HTTPXX)) and "second work" in str(stored(first, HTTPXX))
    assert copies(first) == []
    expect(first.page.get_by_text("was closed here").first).to_be_hidden(timeout=60_000)

    second.page.evaluate(f"{FILES}.rename('{HTTPXX}', 'exercises/mine.ipynb')")
    expect(first.page.get_by_text("to exercises/mine.ipynb").first).to_be_visible(timeout=60_000)


def test_an_upload_shows_in_the_open_notebook(visit):
    visitor = visit()
    visitor.open(HTTPXX)
    backup = stored(visitor, HTTPXX)
    backup["cells"][0]["source"] = "uploaded work"
    visitor.rewrite("def my_loop", "replaced work")
    visitor.page.wait_for_function(f"!{PANEL}.model.dirty")
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_title("Upload Files").first.click()
    chooser.value.set_files({"name": "03_httpxx.ipynb", "mimeType": "", "buffer": json.dumps(backup).encode()})
    visitor.page.get_by_role("button", name="Overwrite").click()
    wait_until_it_shows(visitor, "uploaded work")

    visitor.rewrite("def get_pypi_info", "later work")
    visitor.page.wait_for_function(f"!{PANEL}.model.dirty")
    assert "uploaded work" in str(stored(visitor, HTTPXX)) and "later work" in str(stored(visitor, HTTPXX))
    assert copies(visitor) == []


def test_a_change_behind_its_back_and_a_rename_lose_no_work(visit):
    visitor = visit()
    visitor.open(HTTPXX)
    other = stored(visitor, HTTPXX)
    other["cells"][0]["source"] = "other work"
    past_our_guard = f"Object.getPrototypeOf({FILES}).save.bind({FILES})"
    visitor.page.evaluate(
        f"content => {past_our_guard}('{HTTPXX}', {{type: 'notebook', format: 'json', content}})", other
    )
    visitor.rewrite("def my_loop", "own work")
    expect(visitor.page.get_by_text("is kept as 03_httpxx (copy).ipynb").first).to_be_visible(timeout=60_000)
    visitor.page.wait_for_function(f"!{PANEL}.model.dirty")

    [copy] = copies(visitor)
    assert "exists" in visitor.page.evaluate(f"{FILES}.rename('{copy}', '{HTTPXX}').catch(error => error.message)")
    assert "other work" in str(stored(visitor, copy))
    assert "own work" in str(stored(visitor, HTTPXX))


def test_over_plain_http_pictures_show_and_input_says_why_it_cannot_ask(visit):
    visitor = visit(CLASSROOM, viewport={"width": 1280, "height": 9000})
    visitor.open("notebooks/00_start_here.ipynb")
    visitor.page.wait_for_function("document.querySelector('.jp-RenderedMarkdown img')?.naturalWidth > 0")
    visitor.rewrite("self_test", "print(input())")
    assert text_of(visitor.run_all()[-1]).startswith(f"{NOTICE}: this needs input()")

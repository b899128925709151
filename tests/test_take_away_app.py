"""notebooks/shop_assistant as a learner gets it. Its own tests lie beside it."""

import ast
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from lab import find_browser
from support import ROOT

from toolcourse.commands import notebooks, workspace
from toolcourse.practice import STAND_IN

APP = ROOT / "notebooks" / "shop_assistant"
FILES = ["app.py", "page.html", "page.js", "shop.py", "test_shop_assistant.py"]


def definitions(source):
    nodes = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef | ast.Assign)]
    return {getattr(node, "name", None) or ast.unparse(node.targets[0]): ast.unparse(node) for node in nodes}


def test_the_shop_is_the_lessons():
    cells = notebooks.code_cells(notebooks.read(ROOT / "notebooks" / "17_an_assistant.ipynb"))
    lesson = definitions("\n".join(cell.source for cell in cells))
    shop = definitions((APP / "shop.py").read_text(encoding="utf-8"))
    assert "refund_order" in shop and shop == {name: lesson.get(name) for name in shop}


@pytest.mark.parametrize("name", FILES)
def test_the_code_fits_88_columns(name):
    assert max(map(len, (APP / name).read_text(encoding="utf-8").splitlines())) <= 88


def test_a_working_copy_gets_the_app_and_keeps_its_database(tmp_path, monkeypatch):
    course, copy = tmp_path / "course", tmp_path / "copy"
    original, copied = (folder / "notebooks" / "shop_assistant" for folder in (course, copy))
    shutil.copytree(APP, original, ignore=shutil.ignore_patterns("data"))
    monkeypatch.setattr("toolcourse.commands.versions.shipped_course", lambda: course)
    (original / "data").mkdir()
    (original / "data" / "shop.db").write_text("the teacher's chats")
    workspace.init(copy)
    assert sorted(path.name for path in copied.iterdir()) == FILES

    (copied / "data").mkdir()
    (copied / "data" / "shop.db").write_text("my chats")
    (original / "page.js").write_text("newer")
    workspace.init(copy)
    assert (copied / "page.js").read_text() == "newer"
    assert (copied / "data" / "shop.db").read_text() == "my chats"


@contextmanager
def running(folder, port=0):
    command = [sys.executable, "notebooks/shop_assistant/app.py", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as app:
        try:
            yield next(line for line in app.stdout if line.startswith("Open ")).split()[1]
        finally:
            app.kill()


@pytest.mark.skipif(not find_browser(), reason="no Chromium on PATH or in TOOLCOURSE_BROWSER")
@pytest.mark.slow
def test_the_page_in_a_browser(tmp_path):
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is in requirements-dev.txt")
    expect, folder = api.expect, tmp_path / "notebooks" / "shop_assistant"
    expect.set_options(timeout=30_000)
    shutil.copytree(APP, folder, ignore=shutil.ignore_patterns("data"))

    def visit(context, customer=None):
        page = context.new_page()
        page.goto(url)
        if customer:
            page.get_by_role("button", name=f"Sign in as {customer}").click()
        expect(page.locator("#chat")).to_be_visible()
        return page

    def ask(page, text):
        page.get_by_label("Your message").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(".user").last).to_have_text(text)
        expect(page.locator("#notice")).to_be_empty()
        return page.locator(".assistant").last

    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        with running(tmp_path) as url:
            ada, ben = visit(browser.new_context(), "Ada"), visit(browser.new_context(), "Ben")
            expect(ada.locator("#who")).to_have_text(STAND_IN)
            listing, status, refund = ada.locator("q").all_text_contents()
            expect(ask(ada, listing)).to_contain_text("Teapot")
            expect(ask(ada, status)).to_contain_text("shipped")
            expect(ask(ben, status)).to_contain_text("no order 1002")
            ask(ada, refund)
            expect(ada.locator("#pending")).to_contain_text("Teapot: you would get €30 back.")
            expect(ada.locator("#refunds")).to_have_text("none")

        markup = "<img src=x onerror=alert(1)>"  # the stand-in repeats it in its answer
        with closing(sqlite3.connect(folder / "data" / "shop.db")) as database, database:
            database.execute("UPDATE orders SET item = ? WHERE id = 2001", [markup])
        with running(tmp_path, port=url.rpartition(":")[2]):
            second_tab = visit(ada.context)
            ada.get_by_role("button", name="Approve").dblclick()
            expect(ada.locator("#refunds")).to_have_text("€30 for order 1001")
            second_tab.get_by_role("button", name="Approve").click()
            expect(second_tab.locator("#notice")).to_contain_text("This click did nothing")
            expect(second_tab.locator("#refunds")).to_have_text("€30 for order 1001")

            expect(ask(ben, listing)).to_contain_text(markup)
            expect(ben.locator("img")).to_have_count(0)
            expect(ben.locator("#refunds")).to_have_text("none")
            expect(ben.locator("body")).not_to_contain_text("Teapot")
    assert (folder / "data" / ".gitignore").read_text() == "*\n"

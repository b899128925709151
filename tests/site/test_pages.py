"""The website's pages, with no kernel."""

import subprocess
import sys
import zipfile
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from support import LESSONS, ROOT

PHONE = {"width": 360, "height": 740}


def test_every_link_leads_somewhere(site):
    pages = [site / "index.html", *site.glob("[nes]*/*.html")]
    assert {site / "notebooks" / f"{path.stem}.html" for path in LESSONS} < set(pages)
    for page in pages:
        for link in BeautifulSoup(page.read_bytes(), "html.parser").select("a[href]"):
            address = urlsplit(link["href"])
            if not address.scheme:
                assert (page.parent / unquote(address.path)).exists(), (page.name, link)
            for notebook in parse_qs(address.query).get("path", []):
                assert (site / "run" / "files" / notebook).exists(), (page.name, link)


def test_no_file_names_a_folder_of_this_computer(site):
    for path in [site / "index.html", *site.glob("[nes]*/*"), *site.glob("run/*.json")]:
        assert str(ROOT) not in path.read_text(encoding="utf-8"), path


@pytest.mark.parametrize("viewport", [{"width": 1280, "height": 720}, PHONE])
def test_the_front_page_has_a_working_stepper_on_its_first_screen(visit, viewport):
    page = visit(viewport=viewport).read("")
    stepper = page.locator(".tc-stepper")
    expect(stepper.locator(".tc-lanes")).to_be_in_viewport(ratio=1)
    expect(page.locator("main")).to_contain_text("not a language model")
    for label, shown in (
        ("Next", "Step 2 of 6"),
        ("Last", "[stand-in]"),
        ("Back", "Step 5"),
        ("Raw JSON", '"tool_call_id"'),
    ):
        stepper.get_by_role("button", name=label).click()
        expect(stepper.locator(".view")).to_contain_text(shown)


def test_a_lesson_keeps_its_answers_until_they_are_asked_for(visit):
    page = visit().read("notebooks/00_start_here.html")
    expect(page.get_by_text("The index: 0.")).to_be_hidden()
    page.get_by_text("Show what happens").first.click()
    expect(page.get_by_text("The index: 0.")).to_be_visible()
    quiz = page.locator(".tc-self-test")
    expect(quiz).not_to_contain_text("is right")
    quiz.get_by_role("button", name="A function that the program ran").click()
    expect(quiz).to_contain_text("b is right")


def test_every_lesson_fits_a_phone_and_follows_its_theme(visit):
    visitor = visit(viewport=PHONE, color_scheme="dark")
    for lesson in LESSONS:
        page = visitor.read(f"notebooks/{lesson.stem}.html")
        page.evaluate("for (const fold of document.querySelectorAll('main details')) fold.open = true")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], lesson.name
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")


def test_the_download_is_a_course_that_starts(site, tmp_path):
    with zipfile.ZipFile(site / "course.zip") as archive:
        archive.extractall(tmp_path)
    course = tmp_path / "tool-calling"
    assert all(
        (course / name).exists() for name in ("start.py", "requirements.txt", "notebooks/shop_assistant/page.html")
    )
    subprocess.run([sys.executable, "-m", "toolcourse", "init", tmp_path / "copy"], cwd=course / "src", check=True)
    assert len(list(tmp_path.glob("copy/notebooks/*.ipynb"))) == len(LESSONS)

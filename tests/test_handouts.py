import json
import shutil
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_output
from support import ROOT, toolcourse

from toolcourse.commands import notebooks
from toolcourse.commands.handouts import handouts, outputs
from toolcourse.commands.refresh import exercise_from
from toolcourse.errors import SetupError

KEY = "teachers-key-12345"
EXERCISE = "02_one_cycle.ipynb"
ANSWER = "ensure_ascii=False"  # part of that exercise's solution
TEMPLATE = ROOT / "src" / "toolcourse" / "data" / "template"


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course" / "notebooks").mkdir(parents=True)
    return tmp_path / "course"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def no_kernel(monkeypatch):
    monkeypatch.setattr(notebooks, "execute", lambda _, path, *rest: pytest.fail(f"{path.name} was run"))


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, "utf-8")


def lesson(course, name, *cells):
    notebooks.write(nbformat.v4.new_notebook(cells=list(cells)), course / "notebooks" / f"{name}.ipynb")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def parsed(page):
    return BeautifulSoup(page.read_text("utf-8"), "html.parser")


def words(site):
    return "\n".join(parsed(page).get_text() for page in site.rglob("*.html"))


def solved(stamped=True):
    """The exercise as someone leaves it who has typed in the answers."""
    notebook = notebooks.read(ROOT / "solutions" / EXERCISE)
    for cell in notebook.cells:
        cell.metadata.pop("tags", None)
    if stamped:
        notebook.metadata = notebooks.read(ROOT / "exercises" / EXERCISE).metadata
    return notebook


def crawl(site):
    """Follow every link from the index, checking each anchor and image. Returns the files that were reached."""
    site = site.resolve()
    pages = {page: parsed(page) for page in site.rglob("*.html")}
    reached, waiting = {site / "index.html"}, [site / "index.html"]
    while waiting:
        page = waiting.pop()
        assert not pages[page].select("script, link, iframe")
        assert all(element["src"].startswith("data:image/") for element in pages[page].select("[src]")), page
        for link in pages[page].select("a[href]"):
            address = urlsplit(link["href"])
            if address.scheme in ("http", "https", "mailto"):
                continue
            target = (page.parent / unquote(address.path)).resolve() if address.path else page
            assert target.is_file() and target.is_relative_to(site), (page.name, link)
            if address.fragment:
                assert pages[target].find(id=unquote(address.fragment)), (page.name, link)
            if target in pages and target not in reached:
                waiting.append(target)
            reached.add(target)
    names = {path.relative_to(site).as_posix() for path in reached}
    assert names == contents(site).keys() - {"toolcourse-handouts.json"}
    return names


@pytest.mark.slow
def test_the_shipped_course_needs_no_network_and_every_link_works(site, tmp_path, no_kernel, capsys):
    handouts(site, ROOT)
    expected = {f"{path.parent.name}/{path.stem}.html" for path in ROOT.glob("[ne]*s/*.ipynb")}
    assert crawl(site) >= expected | {"notebooks/cheat_sheet.html", "notebooks/tool_calling.py"}
    assert len(expected) >= 25 and len(capsys.readouterr().out.splitlines()) == 3
    assert "Stepper: run this cell" in words(site) and "Solution" not in words(site)
    assert not any(b"No description has been provided" in content for content in contents(site).values())

    assert toolcourse("init", tmp_path / "copy").returncode == 0
    handouts(tmp_path / "from-copy", tmp_path / "copy")
    assert contents(tmp_path / "from-copy") == contents(site)


def test_edited_text_appears_and_saved_outputs_do_not(course, site, no_kernel):
    notebook = notebooks.read(ROOT / "notebooks" / "03_the_loop.ipynb")
    view = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": "LIVE"}
    for cell in notebooks.code_cells(notebook):
        cell.outputs = [new_output("stream", text="LIVE"), new_output("display_data", view)]
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": {"1": "LIVE"}}}
    notebook.cells += [text("Bring a laptop. <!-- LIVE -->"), code("")]
    notebooks.write(notebook, course / "notebooks" / "03_the_loop.ipynb")
    handouts(site, course)
    page = (site / "notebooks" / "03_the_loop.html").read_text("utf-8")
    assert "Bring a laptop." in page and "Stepper: run this cell" in page and "LIVE" not in page


def test_outputs_saved_in_the_clone_itself_are_not_trusted(course, site, monkeypatch):
    cell = code("print(6 * 7)", execution_count=1, outputs=[new_output("stream", text="LIVE")])
    metadata = {"language_info": {"name": "python", "version": "3.13.1"}}
    notebooks.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), course / "notebooks" / "a.ipynb")
    monkeypatch.setattr(notebooks, "shipped_course", lambda: course)
    handouts(site, course)
    assert "42" in words(site) and "LIVE" not in words(site)


def test_no_worked_exercise_is_handed_out(course, site, no_kernel, capsys):
    for name in (EXERCISE, "02_one_cycle-Copy1.ipynb", "mine.ipynb"):
        notebooks.write(solved(), course / "exercises" / name)
    notebooks.write(solved(), course / "notebooks" / "moved.ipynb")
    notebooks.write(solved(stamped=False), course / "notebooks" / "unstamped.ipynb")
    notebooks.write(solved(stamped=False), course / "solutions" / "untagged.ipynb")
    put(course / "notebooks" / "exported.md", "\n\n".join(cell.source for cell in solved().cells))
    for name in ("Untitled", "intro-Copy2", "intro (1)", "intro copy"):
        lesson(course, name, text(ANSWER))
    lesson(course, "intro", text("# Intro"), text(ANSWER, metadata={"tags": ["Solution"]}))
    handouts(site, course)
    assert crawl(site) == {"index.html", "notebooks/intro.html", "exercises/02_one_cycle.html"}
    assert ANSWER not in words(site) and "Passed" not in words(site) and "Not attempted" in words(site)
    assert capsys.readouterr().out.count("Left out") == 10


def test_a_reworded_exercise_appears_once_it_is_generated(course, site, no_kernel, capsys):
    solution = notebooks.read(ROOT / "solutions" / EXERCISE)
    solution.cells.append(text("Due on Friday."))
    notebooks.write(solution, course / "solutions" / EXERCISE)
    handouts(site, course)
    assert "Friday" not in words(site) and "toolcourse refresh" in capsys.readouterr().out

    exercise = exercise_from(solution)
    exercise.cells.append(code(ANSWER))
    notebooks.write(exercise, course / "exercises" / EXERCISE)
    handouts(site, course)
    assert "Friday" in words(site) and ANSWER not in words(site)


def test_an_answer_that_only_a_check_can_find_is_left_out(course, site, capsys):
    lesson(course, "intro", text("# Intro"))
    lesson(course, "pasted", text("# Notes"), *solved().cells[1:])
    handouts(site, course)
    assert crawl(site) == {"index.html", "notebooks/intro.html"}
    assert "holds an answer to 02.result_message" in capsys.readouterr().out


def test_a_teachers_own_lesson_runs_offline_in_a_scratch_copy(course, site):
    shutil.copytree(TEMPLATE, course, dirs_exist_ok=True)
    put(course / ".env", f"TOOLCOURSE_PROVIDER=nonsense\nTOOLCOURSE_API_KEY={KEY}\n")
    put(course / "data" / "stock.txt", "seven books")
    notebook = notebooks.read(course / "notebooks" / "my_lesson.ipynb")
    notebook.cells += [
        code("from pathlib import Path\nstock = Path('../data/stock.txt')\nprint(stock.read_text(), Path.cwd())"),
        code(f"stock.write_text('none')\nkey = {KEY!r}"),
        code("import ipywidgets\nipywidgets.IntSlider()"),
        code("json_error = __import__('json').loads('{')", metadata={"tags": ["raises-exception"]}),
    ]
    notebooks.write(notebook, course / "notebooks" / "my_lesson.ipynb")
    before = contents(course)
    done = toolcourse("handouts", site, "--course", course)
    assert done.returncode == 0 and "executes the code" in done.stdout, done.stderr
    assert contents(course) == before
    assert crawl(site) == {"index.html", "notebooks/my_lesson.html", "exercises/my_lesson.html"}
    for shown in ("the stand-in", "Stepper: run", "seven books course", "Not attempted", "JSONDecodeError"):
        assert shown in words(site)
    for private in (KEY, 'book["copies"] -', str(course)):
        assert private not in words(site)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "in code cell 2, which begins `1 / 0`.*ZeroDivisionError"),
        ("import os; os._exit(1)", "in or just after code cell [12].*stopped the kernel"),
    ],
)
def test_a_lesson_that_fails_is_named_and_nothing_is_written(course, site, source, cause):
    lesson(course, "broken", code("x = 1"), code(source), code("y = 2"))
    with pytest.raises(SetupError, match=f"(?s)notebooks/broken.ipynb failed.*{cause}") as error:
        handouts(site, course)
    assert len(str(error.value).splitlines()) == 3 and not site.exists()


def test_bad_input_is_named(course, site, monkeypatch):
    with pytest.raises(SetupError, match="--course"):
        handouts(site, course)
    lesson(course, "a", text("![chart](attachment:lost.png)"))
    with pytest.raises(SetupError, match="a.ipynb.*lost.png"):
        handouts(site, course)
    lesson(course, "a", code("1"))
    monkeypatch.setattr(outputs, "MAX_FILES", 0)
    with pytest.raises(SetupError, match="too much to copy"):
        handouts(site, course)


def test_links_to_headings_files_and_images_work(course, site):
    for name in ("notebooks/my data.csv", "data/größe.csv", "notebooks/files/x.txt"):
        put(course / name, "1,2")
    shutil.copy(ROOT / "notebooks" / "round_trip.svg", course / "notebooks")
    put(course / "notebooks" / "notes.md", "\ufeff# Notes\n\n[back](a.ipynb#Top)")
    lesson(course, "b #2", text("# <b>B</b> &lt;i&gt;\n\n## What's `next`, Zoë?\n\n## Again\n\n## Again"))
    addresses = {
        "#Top": "a.html#Top",
        "b%20%232.ipynb#What's-next,-Zoë?": "b #2.html#What's-next,-Zoë?",
        "./b%20%232.ipynb#whats-next-zoë": "b #2.html#What's-next,-Zoë?",
        "b%20%232.ipynb#again-1": "b #2.html#Again-1",
        "../notebooks/notes.md#gone": "notes.html",
        "<my data.csv>": "my data.csv",
        "../data/größe.csv?download=1": "../data/größe.csv",
        "files/x.txt": "files/x.txt",
        "https://example.org/a.ipynb": "https://example.org/a.ipynb",
    }
    images = '![a](round_trip.svg) <img alt="b" src="round_trip.svg"> ![c](gone.png) ![d](https://example.org/d.png)'
    lesson(course, "a", text("# Top"), text(" ".join(f"[x]({address})" for address in addresses)), text(images))
    handouts(site, course)
    assert {"data/größe.csv", "notebooks/my data.csv", "notebooks/files/x.txt"} < crawl(site)
    page = parsed(site / "notebooks" / "a.html")
    assert [unquote(link["href"]) for link in page.find_all("a", string="x")] == list(addresses.values())
    assert len(page.select("img")) == 2
    assert "B <i>" in parsed(site / "index.html").get_text()


def test_a_link_never_brings_along_a_private_file(course, site):
    private = [".env", "prod.env", "secrets.toml", ".hidden/a.csv", "solutions/a.py", "tasks/a.py", "../outside.txt"]
    private += ["saved.html", "old/a.ipynb"]
    for name in private:
        put(course / name, "private")
    put(course / ".env", f"OPENAI_API_KEY={KEY}")
    put(course / "config.py", f"key = {KEY!r}")
    addresses = [f"../{name}" for name in [*private, "config.py", "", "missing.csv"]] + [str(course / ".env")]
    lesson(course, "a", *(text(f"[link]({address}) ![image]({address})") for address in addresses))
    handouts(site, course)
    assert crawl(site) == {"index.html", "notebooks/a.html"}
    assert not parsed(site / "notebooks" / "a.html").select(".cell a, img")


def test_a_symbolic_link_is_judged_by_its_target(course, site):
    put(course / "solutions" / "a.txt", "private")
    try:
        (course / "notebooks" / "data.txt").symlink_to(course / "solutions" / "a.txt")
    except OSError:
        pytest.skip("this account can't make symbolic links")
    lesson(course, "a", text("[data](data.txt)"))
    handouts(site, course)
    assert crawl(site) == {"index.html", "notebooks/a.html"}


@pytest.mark.parametrize("name", ["index.html", "notebooks/a.html", "notebooks", "toolcourse-handouts.json"])
def test_someone_elses_file_is_never_overwritten(course, site, name):
    lesson(course, "a", text("# A"))
    put(site / name, "mine")
    with pytest.raises(SetupError, match=name):
        handouts(site, course)
    assert contents(site) == {name: b"mine"}


def test_a_second_run_replaces_and_removes_only_its_own_files(course, site):
    put(course / "notebooks" / "data.csv", "1")
    for name in ("a", "stale", "edited"):
        lesson(course, name, text("[data](data.csv)"))
    handouts(site, course)
    put(site / "notebooks" / "edited.html", "mine")
    put(site / "notebooks" / "extra.html", "mine")
    with pytest.raises(SetupError, match="edited.html"):
        handouts(site, course)

    for name in ("stale", "edited"):
        (course / "notebooks" / f"{name}.ipynb").unlink()
    lesson(course, "a", text("Changed."))
    handouts(site, course)
    assert {path.name for path in (site / "notebooks").iterdir()} == {"a.html", "edited.html", "extra.html"}
    assert "Changed." in words(site)


def test_writing_into_the_course_never_claims_the_teachers_files(course):
    put(course / "notebooks" / "data.csv", "1")
    lesson(course, "a", text("[data](data.csv)"))
    handouts(course, course)
    lesson(course, "a", text("No link."))
    handouts(course, course)
    assert (course / "notebooks" / "data.csv").exists()


def test_a_folder_from_before_the_record_is_brought_up_to_date(course, site):
    pages = json.loads((ROOT / "tests" / "released" / "handouts.json").read_text("utf-8"))
    for name, page in pages.items():
        put(site / name, page)
    assert "notebooks/old.html" in pages
    lesson(course, "a", text("# A"))
    handouts(site, course)
    assert crawl(site) == {"index.html", "notebooks/a.html"}


def test_an_export_of_a_solved_exercise_is_not_handed_out(course, site):
    put(course / "exercises" / "mine.py", 'answer = 42\ncheck("02.parse", answer)')
    put(course / "exercises" / "mine.bak", '{"cells": [{"cell_type": "code", "source": "answer = 42"}]}')
    put(course / "notebooks" / "links.md", "[a](../exercises/mine.py) [b](../exercises/mine.bak)")
    handouts(site, course)
    assert (site / "notebooks" / "links.html").exists() and not list(site.rglob("mine.*"))

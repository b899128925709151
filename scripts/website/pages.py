"""The pages to read: the front page, and one for each notebook."""

import html
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import nbformat
from bs4 import BeautifulSoup

from toolcourse.commands.handouts import exporter, outputs
from toolcourse.commands.handouts.command import COURSE_TITLE
from toolcourse.commands.handouts.links import address_of
from toolcourse.commands.workspace import FIRST_LESSON
from toolcourse.practice import STAND_IN

HERE = Path(__file__).parent
# A test runs every notebook in the browser, and compares this with the ones that show a notice.
NOT_IN_BROWSER = {
    "notebooks/11_measuring_descriptions.ipynb": "the tables and the chart need pandas",
    "notebooks/12_production_loop.ipynb": "the gauntlet, and our own loop once it has timeouts, need threads",
    "exercises/12_gauntlet.ipynb": "the gauntlet needs threads",
    "notebooks/16_mcp.ipynb": "the servers and the bridge need the package mcp, and a second process",
}


def run_with_still_widgets(lessons: dict[str, Any], course: Path, folder: Path) -> None:
    """A saved notebook has only a transcript of each stepper, so the lessons are run again for its steps."""
    first = nbformat.v4.new_code_cell(f"import runpy\nrunpy.run_path({str(HERE / 'still_widgets.py')!r});")
    for notebook in lessons.values():
        notebook.cells.insert(0, nbformat.from_dict(first))
    outputs.run_all(lessons, course, folder)
    for notebook in lessons.values():
        del notebook.cells[0]


class Site:
    def __init__(self, pages: dict[str, BeautifulSoup]) -> None:
        self.pages = pages
        for page in pages.values():
            _fold_what_is_to_be_predicted(page)
        self.titles = {source: exporter.title_of(page, source) for source, page in pages.items()}
        self.lessons = [source for source in pages if source.startswith("notebooks/") and source.endswith(".ipynb")]

    def files(self) -> dict[str, bytes]:
        files = {address_of(source): self._page(source) for source in self.pages}
        return files | {"index.html": _document(COURSE_TITLE, f"<main>{self._front()}</main>")}

    def _link(self, source: str, up: str = "", more: str = "") -> str:
        return f'<a href="{up}{quote(address_of(source))}"{more}>{html.escape(self.titles[source])}</a>'

    def _page(self, source: str) -> bytes:
        menu = "".join(
            f"<li>{self._link(one, '../', ' aria-current=page' * (one == source))}</li>" for one in self.lessons
        )
        header = (
            f'<a href="../index.html">{COURSE_TITLE}</a><details><summary>Lessons</summary><ol>{menu}</ol></details>'
        )
        aside = ""
        if source.endswith(".ipynb"):
            header += f'<a class="action first" href="../{_run_address(source)}">Run it here</a>'
            aside = "This page is a saved run. To change the code, press <b>Run it here</b>."
        if source in NOT_IN_BROWSER:
            where = '<a href="../index.html#on-your-computer">on your computer</a>'
            aside += f" Not all of it runs in a browser: {NOT_IN_BROWSER[source]}. Run those cells {where}."
        main = f'<main><p class="aside">{aside}</p>{self.pages[source]}</main>'
        return _document(self.titles[source], f"<header>{header}</header>{main}{self._neighbours(source)}")

    def _neighbours(self, source: str) -> str:
        if source not in self.lessons:
            return ""
        place = self.lessons.index(source)
        before = "".join(f"← {self._link(one, '../')}" for one in self.lessons[:place][-1:])
        after = "".join(f"{self._link(one, '../')} →" for one in self.lessons[place + 1 :][:1])
        return f"<footer><span>{before}</span><span>{after}</span></footer>"

    def _front(self) -> str:
        rows = []
        for lesson in self.lessons:
            number = Path(lesson).stem.partition("_")[0]
            exercises = [source for source in self.pages if source.startswith(f"exercises/{number}_")]
            to_do = " ".join(
                f'<a href="{_run_address(one)}">{html.escape(self.titles[one].rpartition(" · ")[2])}</a>'
                for one in exercises
            )
            rows.append(
                f'<tr><td>{self._link(lesson)}</td><td><a href="{_run_address(lesson)}">Run</a></td><td>{to_do}</td></tr>'
            )
        limits = [
            f"<li>{self._link(source)}: {why}.</li>" for source, why in NOT_IN_BROWSER.items() if source in self.pages
        ]
        return Template((HERE / "front.html").read_text(encoding="utf-8")).substitute(
            title=COURSE_TITLE,
            run_first=_run_address(FIRST_LESSON),
            read_first=address_of(FIRST_LESSON),
            stand_in=STAND_IN,
            stepper=self.pages[FIRST_LESSON].select_one(".tc-stepper"),
            lessons="".join(rows),
            limits="".join(limits),
        )


def _fold_what_is_to_be_predicted(page: BeautifulSoup) -> None:
    for prompt in page.find_all("strong", string="Predict:"):
        cell = prompt.find_next(class_="output_wrapper")
        if cell and cell.parent.name != "details":
            fold = cell.wrap(page.new_tag("details"))
            fold.insert(0, page.new_tag("summary", string="Show what happens"))


def _run_address(source: str) -> str:
    return f"run/lab/index.html?path={quote(source)}"


def _document(title: str, body: str) -> bytes:
    """The style and the script are inside each page, which then takes one request."""
    style, script = ((HERE / name).read_text(encoding="utf-8") for name in ("site.css", "site.js"))
    head = f'<link rel="icon" href="data:,"><style>{style}</style><script type="module">{script}</script>'
    return exporter.document(title, body, head)

"""Turn a notebook into a page that has no scripts. What may be published is decided elsewhere."""

import copy
import html
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup, Comment
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import InvalidNotebook
from pygments.formatters import HtmlFormatter

from ...errors import SetupError

DATA = Path(__file__).parents[2] / "data"
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
NEEDS_A_SCRIPT = ("application/vnd.jupyter.widget-view+json", "application/javascript")


def export(notebook: Any, source: str) -> BeautifulSoup:
    """The notebook's cells and saved outputs as HTML. A widget appears as its transcript."""
    try:
        body, _ = _exporter().from_notebook_node(_plain_copy(notebook))
    except (InvalidNotebook, nbformat.ValidationError) as error:
        cause = str(error).splitlines()[0]
        raise SetupError(f"{source} can't be made into a page ({cause}). Correct it in JupyterLab.") from None
    page = BeautifulSoup(body, "html.parser")
    for element in page.find_all(["script", "link", "base", "meta"]):
        element.decompose()
    for comment in page.find_all(string=lambda text: isinstance(text, Comment)):
        comment.extract()  # a note that the author hid
    for table in page.find_all("table"):
        table.wrap(page.new_tag("div", attrs={"class": "scrolls"}))
    _name_headings(page)
    return page


def title_of(page: BeautifulSoup, source: str) -> str:
    for heading in page.find_all(HEADINGS):
        if heading.find_parent(class_="text_cell") and heading.get_text().strip():
            return heading.get_text().strip()
    return Path(source).stem


def document(title: str, body: str, more_head: str = "") -> bytes:
    """A whole HTML file, with its style sheet inside."""
    head = (
        '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{_style()}</style>{more_head}"
    )
    text = f'<!doctype html>\n<html lang="en">\n<head>\n{head}\n</head>\n<body>\n{body}\n</body>\n</html>\n'
    return text.encode("utf-8", errors="replace")


def _plain_copy(notebook: Any) -> Any:
    """The cells alone: a notebook's metadata may hold the state of its widgets."""
    plain = nbformat.v4.new_notebook(metadata={"language_info": {"name": "python", "pygments_lexer": "ipython3"}})
    plain.cells = copy.deepcopy(notebook.cells)
    for number, cell in enumerate(plain.cells):
        cell.id = str(number)
        for output in cell.get("outputs", []):
            for kind in NEEDS_A_SCRIPT:
                output.get("data", {}).pop(kind, None)
    return plain


def _name_headings(page: BeautifulSoup) -> None:
    """Give each heading the id that JupyterLab gives it. A repeated heading gets a number."""
    taken = {element["id"] for element in page.find_all(id=True)}
    for heading in page.find_all(HEADINGS, id=False):
        name = wanted = "-".join(heading.get_text().split()) or "heading"
        repeats = 0
        while name in taken:
            repeats += 1
            name = f"{wanted}-{repeats}"
        heading["id"] = name
        taken.add(name)


@cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(
        template_name="basic",
        exclude_anchor_links=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        filters={"strip_files_prefix": lambda text: text},  # it would break links into a folder called files/
    )


@cache
def _style() -> str:
    sheets = [(DATA / name).read_text(encoding="utf-8") for name in ("widgets.css", "handout.css")]
    light, dark = (HtmlFormatter(style=name).get_style_defs(".highlight") for name in ("default", "monokai"))
    code = f"@media print, (prefers-color-scheme: light) {{{light}}}\n@media screen and (prefers-color-scheme: dark) {{{dark}}}"
    return "\n".join([code, *sheets])

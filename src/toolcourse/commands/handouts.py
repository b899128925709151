"""`toolcourse handouts`: the lessons and exercises as HTML pages that need no network."""

import html
import re
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from ..errors import SetupError
from . import notebooks

DATA = Path(__file__).parents[1] / "data"


def handouts(folder: Path, course: Path) -> int:
    pages = [
        *sorted(course.glob("notebooks/*.ipynb")),
        *course.glob("notebooks/*.md"),
        *sorted(course.glob("exercises/*.ipynb")),
    ]
    if not pages:
        raise SetupError(f"{course} has no notebooks/ folder. Give --course the folder above it.")
    # The basic template has no scripts, so nothing is fetched when a page is opened.
    exporter = HTMLExporter(
        template_name="basic",
        embed_images=True,
        exclude_anchor_links=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    sheets = [(DATA / name).read_text(encoding="utf-8") for name in ("widgets.css", "handout.css")]
    style = HtmlFormatter().get_style_defs(".highlight") + "".join(sheets)

    def save(target: Path, title: str, body: str) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{html.escape(title)}</title>'
        target.write_text(
            f'<!doctype html><html lang="en"><head>{head}<style>{style}</style></head><body>{body}</body></html>',
            encoding="utf-8",
        )

    links = []
    for path in pages:
        if path.suffix == ".md":
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(path.read_text(encoding="utf-8"))])
        else:
            notebook = notebooks.read(path)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
            cell.source = re.sub(
                r"\[([^\]]+)\]\((\.\./solutions/[^)]+|[\w/.]+\.py)\)", r"\1", cell.source
            )  # not handed out
        body, _ = exporter.from_notebook_node(notebook, {"metadata": {"path": str(path.parent)}})
        body = re.sub(r'(<a href="[\w./-]+)\.(ipynb|md)"', r'\1.html"', body)
        title = notebook.cells[0].source.partition("\n")[0].lstrip("# ") if notebook.cells else path.stem
        address = path.relative_to(course).with_suffix(".html")
        save(folder / address, title, body)
        links.append(f'<li><a href="{html.escape(address.as_posix())}">{html.escape(title)}</a></li>')
    save(
        folder / "index.html",
        "Tool Calling, Step by Step",
        f"<h1>Tool Calling, Step by Step</h1><ul>{''.join(links)}</ul>",
    )
    print(f"Wrote {len(pages)} handouts. Open {folder / 'index.html'}.")
    return 0

"""The steps of `toolcourse handouts`. Nothing is written until every page is ready."""

import html
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup

from ...errors import SetupError
from . import choosing, exporter, links, outputs, privacy, saving

COURSE_TITLE = "Tool Calling, Step by Step"
SECTIONS = {"notebooks": "Lessons", "exercises": "Exercises"}
BACK_TO_CONTENTS = f'<nav><a href="../index.html">{COURSE_TITLE}</a></nav>'


def handouts(folder: Path, course: Path) -> int:
    course = course.resolve()
    print(f"Making handouts from {course}.")
    chosen = choosing.lessons(course) | choosing.exercises(course)
    if not chosen:
        raise SetupError(f"{course} has no lesson to hand out. Give --course the folder that holds notebooks/.")
    outputs.fill_in(chosen, course, folder)

    keys = privacy.known_keys(course)
    pages = {}
    for source, notebook in choosing.without_attempts(chosen).items():
        pages[source] = exporter.export(privacy.without_keys(notebook, keys, source), source)
    files = links.connect(pages, course, lambda path: privacy.may_hand_out(path, course, keys))
    if files:
        print(f"These linked files are handed out as they are: {', '.join(files)}.")

    for source, page in pages.items():
        files[links.address_of(source)] = exporter.document(
            exporter.title_of(page, source), f"{BACK_TO_CONTENTS}{page}"
        )
    files["index.html"] = exporter.document(COURSE_TITLE, _contents(pages))
    saving.save(files, folder)
    print(f"Wrote {len(pages)} handouts. Open {folder / 'index.html'}.")
    return 0


def _contents(pages: dict[str, BeautifulSoup]) -> str:
    parts = [f"<h1>{COURSE_TITLE}</h1>"]
    for section, heading in SECTIONS.items():
        items = [
            f'<li><a href="{quote(links.address_of(source))}">{html.escape(exporter.title_of(page, source))}</a></li>'
            for source, page in pages.items()
            if source.startswith(f"{section}/")
        ]
        if items:
            parts.append(f'<h2>{heading}</h2><ul class="contents">{"".join(items)}</ul>')
    return "".join(parts)

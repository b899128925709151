"""Make every link and image of a set of pages work. One that can't work becomes plain text."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup, Tag

NEEDS_NO_FILE = re.compile(r"https?://|mailto:|data:", re.IGNORECASE)


def address_of(source: str) -> str:
    return posixpath.splitext(source)[0] + ".html"


def connect(pages: dict[str, BeautifulSoup], course: Path, may_copy: Callable[[Path], bool]) -> dict[str, bytes]:
    """Rewrite the pages, which are keyed by their path in the course. Returns the other files that they link to."""
    files = {}
    for source, page in pages.items():
        for element in page.find_all(["img", "iframe", "video", "audio", "embed", "object"]):
            _embed_or_link(element, source, course, may_copy)
        for link in page.find_all("a", href=True):
            written = str(link["href"])
            if NEEDS_NO_FILE.match(written):
                continue
            target, fragment = _destination(written, source)
            if target in pages:
                link["href"] = _relative(address_of(target), source) + _anchor(pages[target], fragment, source)
            elif may_copy(course / target):
                files[target] = (course / target).read_bytes()
                link["href"] = _relative(target, source) + (f"#{quote(fragment, safe='=')}" if fragment else "")
            else:
                _unlink(link, target, source)
    return files


def _destination(address: str, source: str) -> tuple[str, str]:
    """The path within the course that an address on this page leads to, and the part after its #."""
    path, _, fragment = address.partition("#")
    path = unquote(path.partition("?")[0]).replace("\\", "/")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(source), path)) if path else source
    return target, unquote(fragment)


def _relative(target: str, source: str) -> str:
    return quote(posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}"))


def _anchor(page: BeautifulSoup, fragment: str, source: str) -> str:
    """The page's own name for a place. JupyterLab and GitHub differ in case and punctuation, so both are ignored."""
    if not fragment:
        return ""
    names = [str(element.get("id") or element["name"]) for element in page.select("[id], a[name]")]
    matches = [name for name in names if name == fragment] or [name for name in names if _bare(name) == _bare(fragment)]
    if not matches:
        print(f"{source} links to #{fragment}, but there is no such heading. The link leads to the top of the page.")
        return ""
    return f"#{quote(matches[0])}"


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _embed_or_link(element: Tag, source: str, course: Path, may_copy: Callable[[Path], bool]) -> None:
    """Put an image inside the page. Whatever else the page would have to load becomes a link."""
    holder = element.select_one("source[src]") or element
    address = str(holder.get("src") or holder.get("data") or "")
    if address.startswith("data:"):
        return
    path = course / _destination(address, source)[0]
    if element.name == "img" and may_copy(path):
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        element["src"] = f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
        del element["srcset"]
        return
    label = str(element.get("alt") or element.get("title") or posixpath.basename(address))
    if element.find_parent("a"):
        element.replace_with(label)
    else:
        element.name, element.attrs, element.string = "a", {"href": address}, label or address


def _unlink(link: Tag, target: str, source: str) -> None:
    if not target.startswith("solutions/"):
        print(f"{source} links to {target}, which is missing or not handed out. The link became plain text.")
    elif link.get_text() == "Solution":  # the last line of an exercise reads better without the word
        if isinstance(after := link.next_sibling, str) and after.startswith(" · "):
            link.clear()
            link.next_sibling.replace_with(after.removeprefix(" · "))
        elif link.parent and link.parent.get_text().strip() == "Solution":
            link.clear()
    link.unwrap()

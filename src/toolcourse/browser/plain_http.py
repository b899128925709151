"""Over plain HTTP, as in a classroom, a browser gives Python no way to the file browser's files or to `input()`."""

import builtins
import os
from pathlib import Path
from typing import Any, NoReturn

from . import notices

FILE_BROWSER = Path("/drive")
PACKED = Path(__file__).parents[1] / "packed"  # the build puts here the files that notebooks use


def install(shell: Any) -> None:
    if FILE_BROWSER.exists():
        return
    (PACKED / "notebooks").mkdir(parents=True, exist_ok=True)
    os.chdir(PACKED / "notebooks")
    notices.WELCOME += " At this address, a file that your code writes lasts only until you leave the page."
    shell.events.register("pre_run_cell", _replace_input)  # the kernel puts its own back for each cell


def _replace_input(_cell: Any) -> None:
    builtins.input = _refuse


def _refuse(*_: Any) -> NoReturn:
    raise notices.NotInBrowser("input(), which works only on a site with an https address")

"""Over plain HTTP a browser gives Python no way to the file browser's files, so the site packs those that code uses."""

import os
from pathlib import Path

FILE_BROWSER = Path("/drive")
PACKED = Path(__file__).parents[1] / "packed"


def install() -> None:
    if not FILE_BROWSER.exists():
        (PACKED / "notebooks").mkdir(parents=True, exist_ok=True)
        os.chdir(PACKED / "notebooks")

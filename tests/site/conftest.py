import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import ROOT
from visiting import visiting

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder in TOOLCOURSE_SITE, or else a new build."""
    if built := os.environ.get("TOOLCOURSE_SITE"):
        return Path(built).resolve()
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, ROOT / "scripts" / "build_site.py", folder], check=True)
    return folder


@pytest.fixture
def visit(site):
    visitors = []
    with visiting(site) as new_visitor:

        def arrive(*arguments, **options):
            visitors.append(new_visitor(*arguments, **options))
            return visitors[-1]

        yield arrive
    assert [url for visitor in visitors for url in visitor.strays] == []

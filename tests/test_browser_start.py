"""A start after an update, in real JupyterLab: the notice, and then the terminal."""

import os
import tarfile

import pytest
from lab import find_browser, jupyter_lab
from support import ROOT

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is in requirements-dev.txt").expect
pytestmark = pytest.mark.skipif(not find_browser() or os.name == "nt", reason="needs Chromium and bash")


@pytest.mark.slow
def test_a_learner_follows_the_notice_in_the_terminal(tmp_path):
    folder, name = tmp_path / "mon cours é", "exercises/12_gauntlet.ipynb"
    (folder / "exercises").mkdir(parents=True)
    with tarfile.open(ROOT / "tests" / "released" / "working_copy.tar.xz") as archive:
        mine = archive.extractfile(f"my-course/{name}").read().replace(b"raise NotImplementedError", b"return None")
    (folder / name).write_bytes(mine)
    (tmp_path / ".bashrc").write_text("export PATH=/usr/bin:/bin\ncd ~\n")

    with jupyter_lab(tmp_path, HOME=str(tmp_path), SHELL="/bin/bash") as lab:
        page = lab.page = lab.browser.new_page()
        page.goto(f"{lab.url}/?token=test")
        line = page.locator(".jp-MarkdownViewer pre")
        expect(line).to_contain_text(name, timeout=90_000)
        command = line.inner_text().strip()

        # The clone, where the server was started, has a folder of this name too.
        lab.command("terminal:create-new", cwd="notebooks")
        page.wait_for_function("jupyterapp.shell.currentWidget.content.session?.connectionStatus === 'connected'")
        page.locator(".xterm-screen").click()
        page.keyboard.type(f"{command} && python notebooks/tool_calling.py --help > help.txt && exit\n")
        expect(page.locator(".xterm-screen")).to_have_count(0, timeout=90_000)

    assert "--think" in (folder / "help.txt").read_text()
    assert (folder / "exercises" / "12_gauntlet-Copy1.ipynb").read_bytes() == mine
    assert not (folder / "UPDATES.md").exists()

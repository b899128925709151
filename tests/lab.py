"""Drive real JupyterLab in a browser, started as a learner starts it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

QUIET = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--allow-root",
    "--IdentityProvider.token=test",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
PANEL = "jupyterapp.shell.currentWidget"


def find_browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("TOOLCOURSE_BROWSER") or next(filter(None, map(shutil.which, names)), None)


class Lab:
    def __init__(self, browser, url, folder):
        self.browser, self.url, self.folder, self.page = browser, url, folder, None

    def open(self, notebook=None, width=1280, height=720):
        """Open a notebook, or with none whatever `toolcourse lab` opens first."""
        self.close()
        self.page = self.browser.new_page(viewport={"width": width, "height": height})
        self.page.goto(f"{self.url}/lab/tree/{notebook}?token=test&reset" if notebook else f"{self.url}/?token=test")
        self.page.wait_for_function(
            f"window.jupyterapp && {PANEL}?.sessionContext?.kernelDisplayStatus === 'idle'", timeout=90_000
        )
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        return self.page

    def switch_to(self, notebook):
        """Open a notebook in the page that is already loaded, which saves seconds."""
        self.page.evaluate(
            """async path => {
                for (const open of [...jupyterapp.shell.widgets('main')]) {
                    await open.sessionContext?.shutdown();
                    open.dispose();
                }
                const panel = await jupyterapp.commands.execute('docmanager:open', {path});
                await panel.context.ready;
                await panel.sessionContext.ready;
            }""",
            notebook,
        )
        self.page.wait_for_function(f"{PANEL}?.sessionContext?.kernelDisplayStatus === 'idle'", timeout=90_000)
        return self.page

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def run(self, notebook=None, **size):
        page = self.switch_to(notebook) if self.page and notebook and not size else self.open(notebook, **size)
        self.command("notebook:run-all-cells")
        return page

    def widget(self, kind, number=0):
        found = self.page.locator(f".tc-{kind}").nth(number)
        found.wait_for(state="attached")
        found.evaluate("element => element.scrollIntoView({block: 'center'})")
        return found

    def close(self):
        if self.page:
            self.page.close()
            with httpx.Client(base_url=self.url, params={"token": "test"}, trust_env=False, timeout=30) as api:
                for session in api.get("/api/sessions").json():
                    api.delete(f"/api/sessions/{session['id']}")
        self.page = None


@contextmanager
def jupyter_lab(scratch: Path, **variables):
    from playwright.sync_api import sync_playwright

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    homes = {
        f"JUPYTER{name}_DIR": str(scratch / name) for name in ("_CONFIG", "_DATA", "LAB_SETTINGS", "LAB_WORKSPACES")
    }
    # Without this, cells that are out of view are not in the page at all.
    settings = scratch / "LAB_SETTINGS" / "@jupyterlab" / "notebook-extension" / "tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text('{"windowingMode": "none"}')
    folder, url = scratch / "mon cours é", f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "toolcourse", "lab", str(folder), f"--port={port}", *QUIET]
    environment = os.environ | homes | {"TOOLCOURSE_OFFLINE": "1"} | variables
    with (scratch / "lab.log").open("w") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(300):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        with sync_playwright() as playwright:
            yield Lab(playwright.chromium.launch(executable_path=find_browser()), url, folder)
    finally:
        server.terminate()
        server.wait(30)

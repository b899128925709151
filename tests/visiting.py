"""Visit the built website in a browser that can reach nothing else."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab import PANEL, find_browser

# A plain-HTTP name, as in a classroom. It gets no service worker, unlike 127.0.0.1, which counts as secure.
CLASSROOM = "classroom.test"
ONLY_THIS_MACHINE = f"--host-resolver-rules=MAP {CLASSROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Visitor:
    def __init__(self, page, url, served):
        self.page, self.url, self.served = page, url, served
        self.strays = []  # requests to any other address
        page.on("request", self.note_if_stray)

    def note_if_stray(self, request):
        is_for_the_service_worker = request.url.endswith("/api/service-worker-heartbeat")
        if not request.url.startswith((self.url, "data:", "blob:")) and not is_for_the_service_worker:
            self.strays.append(request.url)

    def read(self, path):
        self.page.goto(self.url + path)
        return self.page

    def open(self, notebook):
        self.page.goto(f"{self.url}run/lab/index.html?path={notebook}")
        self.wait_for_the_kernel()

    def wait_for_the_kernel(self):
        self.page.wait_for_function(f"window.jupyterapp && {PANEL}?.sessionContext?.kernelDisplayStatus === 'idle'")

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        """Returns the notebook's code cells, with their outputs."""
        self.command("notebook:run-all-cells")
        return [cell for cell in self.page.evaluate(f"{PANEL}.model.toJSON().cells") if cell["cell_type"] == "code"]

    def rewrite(self, start, source):
        """Replace the first cell that starts with this text."""
        self.page.evaluate(
            f"""([start, source]) => [...{PANEL}.model.cells].map(cell => cell.sharedModel)
                .find(cell => cell.getSource().startsWith(start)).setSource(source)""",
            [start, source],
        )


@contextmanager
def visiting(site: Path):
    """Serves the site under a sub-path. Yields a function that makes a visitor with an empty browser."""
    from playwright.sync_api import sync_playwright

    served = []  # the size of each file that was sent

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix("/a/course")) if path.startswith("/a/course/") else ""

        def send_header(self, name, value):
            if name == "Content-Length":
                served.append(int(value))
            super().send_header(name, value)

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=find_browser(), args=[ONLY_THIS_MACHINE])

        def visitor(host="127.0.0.1", **options):
            served.clear()
            page = browser.new_context(**options).new_page()
            page.context.set_default_timeout(60_000)
            return Visitor(page, f"http://{host}:{server.server_port}/a/course/", served)

        try:
            yield visitor
        finally:
            server.shutdown()

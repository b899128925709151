import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from toolcourse.commands import notebooks
from toolcourse.practice.script import play
from toolcourse.practice.server import local_openai, mounted

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/[01][0-9]_*.ipynb"))[:13]
SOLUTIONS = sorted(ROOT.glob("solutions/[01][0-9]_*.ipynb"))[:12]
QUESTION = [{"role": "user", "content": "Please."}]


def tool(name, description, required=None, **properties):
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties) if required is None else required,
    }
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


@contextmanager
def playing(*replies):
    """A client that gets these replies in order and then "Done.". Its `.sent` holds the requests."""
    sent = []

    def app(request):
        sent.append(request.body)
        return play(request.body, replies[len(sent) - 1] if len(sent) <= len(replies) else {"content": "Done."})

    with mounted(app) as url, local_openai(url) as client:
        client.sent = sent
        yield client


def toolcourse(*arguments, python=sys.executable, **options):
    command = [python, "-m", "toolcourse", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=300, **options)


@contextmanager
def serving(*options):
    command = [sys.executable, "-m", "toolcourse", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split("base URL ")[1].split("/v1")[0]
        finally:
            server.terminate()


def run_in_process(path):
    """Run a notebook's cells in this process, which is much quicker than a kernel. Returns its names."""
    names = {"display": lambda *_: None}
    for cell in notebooks.code_cells(notebooks.read(path)):
        exec(cell.source, names)
    return names


def printed(notebook):
    return json.dumps([cell.outputs for cell in notebooks.code_cells(notebook)], ensure_ascii=False)

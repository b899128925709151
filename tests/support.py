import ast
import asyncio
import atexit
import json
import linecache
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

from toolcourse import arun, diagnose, run
from toolcourse.commands import notebooks
from toolcourse.practice.script import play
from toolcourse.practice.server import async_twin, local_openai, mounted

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/[01][0-9]_*.ipynb"))
SOLUTIONS = sorted(ROOT.glob("solutions/[01][0-9]_*.ipynb"))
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


def through_arun(client, *arguments, **keywords):
    """`arun`, called as `run` is."""

    async def main():
        async with async_twin(client) as twin:
            return await arun(twin, *arguments, **keywords)

    return asyncio.run(main())


DRIVERS = {"run": run, "arun": through_arun}


def talk_through(driver, tools, *replies, messages=QUESTION, **keywords):
    """The result of a scripted conversation, with the `.outcomes` of its calls and the requests that it `.sent`."""
    with playing(*replies) as client:
        result = driver(client, "m", messages, tools, **keywords)
    assert result.pending or not diagnose(result.messages, "llamacpp")
    result.outcomes, result.sent = [record.outcome for record in result.audit], client.sent
    return result


def yes(name, arguments):
    return True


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


def as_a_cell(source, names=()):
    """Run code so that its source can be read back, as a notebook's can. Returns its names."""
    file, names = f"/cells/{uuid.uuid4()}.py", dict(names)
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), names)
    return names


def solution_of(task_id):
    return next(path for path in SOLUTIONS if path.name[:2] == task_id[:2])


# One event loop for all cells, as in a kernel, since an async client serves only one.
_cells_loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)
atexit.register(_cells_loop.close)


def run_cell(source, names):
    """`exec`, with `await` allowed outside a function."""
    if coroutine := eval(compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
        _cells_loop.run(coroutine)


def run_in_process(path):
    """Run a notebook's cells in this process, which is much quicker than a kernel. Returns its names."""
    names = {"display": lambda *_: None}
    for cell in notebooks.code_cells(notebooks.read(path)):
        run_cell(cell.source, names)
    return names


def printed(notebook):
    return json.dumps([cell.outputs for cell in notebooks.code_cells(notebook)], ensure_ascii=False)

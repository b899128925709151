"""What a cell shows when a provider fails in the middle of a lesson."""

import json
import os
import re

import nbformat
import pytest
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from providers import closed_port, custom, provider
from support import ROOT

from toolcourse import connect
from toolcourse.commands import notebooks
from toolcourse.practice.server import Response, refusal
from toolcourse.practice.stream import as_events
from toolcourse.widgets.panel import show_outcome

START = """
import os
import openai
from toolcourse import connect, run
course = connect()
def ask(text, client=course.client, **options):
    messages = [{"role": "user", "content": text}]
    return client.with_options(max_retries=0).chat.completions.create(model="practice", messages=messages, **options)

async def ask_async(text, **options):
    reply = await ask(text, course.async_client, **options)
    return [chunk async for chunk in reply] if options else reply
"""
FAULTS = {
    "key": refusal(401, "Wrong key: abc"),
    "credit": refusal(402, "Insufficient balance"),
    "model": refusal(404, "No such model"),
    "outage": refusal(503, "Overloaded"),
    "stream": as_events([{"content": "The"}, {"error": {"message": "Overloaded, for abc"}}], None),
    "page": Response(200, b"<html>Sign in</html>", {"content-type": "text/html"}),
    "hidden": Response(200, {"choices": [{"finish_reason": "error", "message": {}, "error": "Upstream, for abc"}]}),
    "cut": Response(200, b"data: ", {"content-type": "text/event-stream"}, dropped=True),
    "bug": refusal(400, "Bad history"),
}


def fault_for(request):
    return FAULTS.get(request.body["messages"][0]["content"])


def test_a_failure_is_a_few_lines_and_a_bug_keeps_its_traceback(clean_settings, tmp_path):
    released = ROOT / "tests" / "released" / "streamed_run.json"
    with provider(fault_for) as url, closed_port() as closed:
        clean_settings(**custom(url, TOOLCOURSE_API_KEY="abc", TOOLCOURSE_DATA="live", TOOLCOURSE_PYPI_URL=closed))
        brief = {
            "ask('key')": "AuthenticationError: custom refused the key in TOOLCOURSE_API_KEY",
            "raise run(course.client, 'practice', [{'role': 'user', 'content': 'key'}], []).error": "refused the key",
            "ask('credit')": "no credit.*\n.*Insufficient balance",
            "ask('page')": "not with a model's reply.*\n.*Sign in",
            "list(ask('page', stream=True))": "not with a model's reply",
            "ask('hidden')": r"Upstream, for \[key\]",
            "list(ask('cut', stream=True))": "broke off",
            "ask('model')": "doesn't serve the model",
            "ask('outage')": "status 503",
            "list(ask('stream', stream=True))": r"broke off.*\n.*Overloaded, for \[key\]",
            "await ask_async('key')": "refused the key",
            "await ask_async('page')": "not with a model's reply",
            "await ask_async('stream', stream=True)": r"broke off.*\n.*Overloaded, for \[key\]",
            "course.pypi.get('/six/json')": "Can't reach the live PyPI",
            "from toolcourse.practice.server import Server\n"
            "from toolcourse.practice.provider import practice_app\n"
            "import threading\n"
            "server = Server(practice_app())\n"
            "threading.Thread(target=server.serve_forever, daemon=True).start()\n"
            "os.environ.update(TOOLCOURSE_BASE_URL=server.url + '/v1', TOOLCOURSE_API_KEY='abc')\n"
            "stopped = connect().client.with_options(http_client=openai.DefaultHttpxClient(trust_env=False))\n"
            "server.shutdown(), server.server_close()\n"
            "ask('Hi', stopped)": "APIConnectionError: Can't reach",
            f"os.environ.update(TOOLCOURSE_PROVIDER='replay', TOOLCOURSE_RECORDING={str(released)!r})\n"
            "ask('Changed', connect().client)": "isn't in the recording",
        }
        whole = [
            "ask('bug')",
            "ask('Hi').choices[5]",
            "try:\n    ask('key')\nexcept openai.AuthenticationError:\n    1 / 0",
        ]
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(one) for one in (START, *brief, *whole)])
        manager = notebooks.kernel_manager(AsyncKernelManager)
        NotebookClient(notebook, km=manager, allow_errors=True).execute(
            cwd=tmp_path, env=dict(os.environ), cleanup_kc=True
        )

    shown = {cell.source: "\n".join(cell.outputs[-1].get("traceback", [])) for cell in notebook.cells}
    for source, says in brief.items():
        assert re.search(says, shown[source]) and shown[source].count("\n") < 3, shown[source]
    assert all("Traceback" in shown[source] for source in whole) and "ZeroDivisionError" in shown[whole[2]]
    assert not re.search(r"(key|for):? abc", json.dumps([cell.outputs for cell in notebook.cells]))


@pytest.mark.parametrize(("text", "says"), [("key", "toolcourse setup"), ("bug", "Bad history")])
def test_a_widget_shows_the_same_advice(clean_settings, text, says):
    class View:
        value = ""

    with provider(fault_for) as url:
        clean_settings(**custom(url))
        create = connect().client.chat.completions.create
        show_outcome(View, lambda: create(model="practice", messages=[{"role": "user", "content": text}]))
    assert says in View.value

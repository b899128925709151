import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import nbformat
import openai
import pytest
from providers import KEY, custom, provider
from support import LESSONS, QUESTION, ROOT, run_in_process

from toolcourse import SetupError, connect
from toolcourse.commands.record import record
from toolcourse.connection.recording import Recording
from toolcourse.connection.recording_file import RecordingFile
from toolcourse.examples import PYPI_TOOL, pypi_lookup, run_loop
from toolcourse.practice.server import Request, Response, refusal
from toolcourse.practice.stream import as_events

REPLAY = {"TOOLCOURSE_PROVIDER": "replay", "TOOLCOURSE_RECORDING": "class.json"}


def recording_from(url, key=KEY):
    return custom(url, TOOLCOURSE_API_KEY=key, TOOLCOURSE_RECORD_TO="class.json")


def ask(course, messages=QUESTION, **options):
    return course.client.with_options(max_retries=0).chat.completions.create(
        model=course.model, messages=messages, **options
    )


def test_record_then_replay_with_the_provider_gone(clean_settings, tmp_path, capsys):
    def lesson(question="What is the latest version of Flask?"):
        course, messages = connect(), [{"role": "user", "content": question}]
        run_loop(course.client, course.model, messages, [PYPI_TOOL], {"get_pypi_info": pypi_lookup(course.pypi)})
        stream = course.client.chat.completions.create(model=course.model, messages=QUESTION, stream=True)
        renamed = course.github.get("/repos/kennethreitz/requests", follow_redirects=True).json()
        return messages, [chunk.to_dict() for chunk in stream], renamed["full_name"]

    with provider() as url:
        clean_settings(**custom(url, TOOLCOURSE_API_KEY=KEY, TOOLCOURSE_RECORD_TO="class.json"))
        original = lesson()
    saved = (tmp_path / "class.json").read_text()
    assert json.loads(saved)["format"] == 1 and KEY not in saved and "127.0.0.1" not in saved

    clean_settings(TOOLCOURSE_PROVIDER="replay", TOOLCOURSE_RECORDING="class.json")
    assert lesson() == original and "requires_python" in original[0][2]["content"]
    assert "a recording of practice (custom), made on 20" in capsys.readouterr().out
    with pytest.raises(openai.BadRequestError, match="isn't in the recording"):
        lesson("What is the latest version of rich?")
    (tmp_path / "class.json").write_text(saved.replace('"format": 1', '"format": 2'))
    with pytest.raises(SetupError, match="format 2"):
        connect()


def test_in_replay_a_tool_can_look_up_what_no_cell_did(clean_settings):
    lesson = next(path for path in LESSONS if path.name.startswith("02"))
    with provider() as url:
        clean_settings(**recording_from(url))
        run_in_process(lesson)
    clean_settings(**REPLAY)
    names = run_in_process(lesson)
    assert json.loads(names["execute"]("get_pypi_info", '{"package": "Flask"}'))["name"] == "Flask"


@pytest.mark.parametrize(
    ("fault", "stream"),
    [
        (refusal(400, "The model is loading, abc."), False),
        (refusal(404, "No such route, abc."), False),
        (Response(200, {"error": {"message": "Overloaded, abc."}}), False),
        (Response(200, {"choices": [{"finish_reason": "error", "message": {}, "error": "abc"}]}), False),
        (as_events([{"content": "The"}], None), True),
    ],
)
def test_a_passing_fault_is_not_kept(clean_settings, tmp_path, fault, stream):
    faults = [fault]
    with provider(lambda _: faults and faults.pop()) as url:
        clean_settings(**recording_from(url, key="abc"))
        course = connect()
        with contextlib.suppress(openai.APIError):
            ask(course, stream=stream)
        assert not (tmp_path / "class.json").exists()
        ask(course, stream=stream)
        ask(course, stream=stream)
        assert len(url.posts) == 2
    assert [one["status"] for one in Recording.load(tmp_path / "class.json").exchanges.values()] == [200]


def test_a_request_that_is_broken_on_purpose_replays_its_refusal_without_the_key(clean_settings, tmp_path):
    orphan = [*QUESTION, {"role": "tool", "tool_call_id": "a", "content": "1"}]
    with provider(lambda _: refusal(400, "Orphan result, with the key abc.")) as url:
        clean_settings(**recording_from(url, key="abc"))
        with pytest.raises(openai.BadRequestError):
            ask(connect(), orphan)
    assert "abc" not in (tmp_path / "class.json").read_text()
    clean_settings(**REPLAY)
    with pytest.raises(openai.BadRequestError, match="Orphan result"):
        ask(connect(), orphan)


def test_a_recording_of_version_1_is_added_to_and_loses_its_passing_400(tmp_path):
    released, path = ROOT / "tests" / "released" / "streamed_run.json", tmp_path / "class.json"
    old, request = Recording.load(released), Request("POST", "/v1/chat/completions", {"n": 1})
    stale = {"path": request.path, "request": request.body, "status": 400, "headers": {}, "response": "{}"}
    content = json.loads(released.read_bytes())
    content["exchanges"].append(stale)
    for text in (
        json.dumps(content, indent=1) + "\n",
        json.dumps(content, indent=1, sort_keys=True).replace("\n", "\r\n"),
    ):
        path.write_bytes(text.encode())
        file = RecordingFile(path, old.about)
        assert file.find(request) is None
        file.add(request, Response(200, b"fine"))
        new = Recording.load(path)
        assert old.exchanges.items() <= new.exchanges.items() and new.find(request).body == b"fine"
        assert new.about == old.about


def test_processes_that_record_at_once_lose_nothing_and_agree(clean_settings, tmp_path):
    script = """
import sys
from toolcourse import connect
course = connect()
for number in range(40):
    for text in (f"{sys.argv[1]} {number}", f"both {number}"):
        reply = course.client.chat.completions.create(model="practice", messages=[{"role": "user", "content": text}])
    print(reply.id)
"""
    numbers = itertools.count()

    def never_the_same(_):
        return Response(200, {"id": f"reply-{next(numbers)}", "choices": [{"message": {"content": "Hi"}}]})

    with provider(never_the_same) as url:
        clean_settings(**recording_from(url))
        both = [subprocess.Popen([sys.executable, "-c", script, name], stdout=subprocess.PIPE) for name in "ab"]
        first, second = (one.communicate(timeout=120)[0] for one in both)
    assert first == second and first.count(b"reply-") == 40
    assert len(Recording.load(tmp_path / "class.json").exchanges) == 120


def test_a_file_that_is_deleted_or_replaced_meanwhile_is_read_afresh(tmp_path):
    released, path = ROOT / "tests" / "released" / "streamed_run.json", tmp_path / "class.json"
    file, requests = RecordingFile(path, Recording.load(released).about), [Request("GET", f"/pypi/{n}") for n in "abcd"]
    for request in requests[:2]:
        file.add(request, Response(200, b"1"))
    path.unlink()
    file.add(requests[2], Response(200, b"1"))
    assert len(Recording.load(path).exchanges) == 1 and file.find(requests[0]) is None
    shutil.copy(released, path)
    file.add(requests[3], Response(200, b"1"))
    assert len(Recording.load(path).exchanges) == len(Recording.load(released).exchanges) + 1


def test_the_command_says_when_a_request_was_refused_even_if_no_cell_raised(clean_settings, tmp_path, capsys):
    source = """
from toolcourse import connect
course = connect()
for text in ("one", "two"):
    try:
        course.client.chat.completions.create(model="practice", messages=[{"role": "user", "content": text}])
    except Exception:
        pass
"""
    (tmp_path / "notebooks").mkdir()
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), tmp_path / "notebooks" / "a.ipynb"
    )
    faults = [refusal(400, "The model is loading."), None]
    with provider(lambda _: faults and faults.pop()) as url:
        clean_settings(**custom(url))
        with pytest.raises(SetupError, match="(?s)1 request.*not complete.*a.ipynb.*The model is loading"):
            record([], tmp_path / "class.json", tmp_path)
        assert record([], tmp_path / "class.json", tmp_path) == 0
        assert len(url.posts) == 3 and "holds 2 exchanges" in capsys.readouterr().out


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C can't be sent to one process")
def test_ctrl_c_says_how_to_go_on(clean_settings, tmp_path):
    asked, stopped = threading.Event(), threading.Event()

    def slow(_):
        asked.set()
        stopped.wait(60)

    lesson = shutil.copy(next(path for path in LESSONS if path.name.startswith("02")), tmp_path)
    with provider(slow) as url:
        clean_settings(**custom(url))
        command = [sys.executable, "-m", "toolcourse", "record", lesson]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[0]
        stopped.set()
    assert process.returncode == 130 and "Run this command again" in said and "Traceback" not in said, said

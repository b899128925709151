"""start.py's install, with the real pip and a package index on loopback."""

import ast
import os
import runpy
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import ROOT

CAUSES = ("has no wheel", "index could not be reached", "disk is full", "pip's reason is above")
NO_WHEEL, NO_INDEX, DISK_FULL, OTHER = CAUSES


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Shared, because making a .venv takes seconds."""
    folder = tmp_path_factory.mktemp("clone")
    shutil.copy(ROOT / "start.py", folder)
    (folder / "pyproject.toml").touch()
    return folder


@pytest.fixture
def index(tmp_path):
    """The address of an index that serves tmp_path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def publish(folder, filename):
    """Put a file of the package `sample` on the index. It is a sound wheel, whatever its name says."""
    version = filename.split("-")[1]
    (folder / "sample").mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / "sample" / filename, "w") as wheel:
        info = f"sample-{version}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: sample\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


def install(clone, address, requirement="sample==1.0"):
    (clone / "requirements.txt").write_text(requirement)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    environment |= {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": address,
        "PIP_RETRIES": "0",
        "PIP_NO_CACHE_DIR": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-c", "import start; start.install('requirements.txt')"]
    return subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)


def causes(message):
    return [cause for cause in CAUSES if cause in message]


@pytest.mark.parametrize(
    "files",
    [
        ["sample-1.0.tar.gz"],
        ["sample-1.0-cp27-cp27m-win32.whl"],
        ["sample-1.0.tar.gz", "sample-0.9-py3-none-any.whl"],
    ],
    ids=["only source", "another platform", "another version"],
)
def test_a_missing_wheel_is_named_and_nothing_is_built(clone, index, tmp_path, files):
    for filename in files:
        publish(tmp_path, filename)
    done = install(clone, index, "sample==1.0 ; python_version >= '3.15'")
    assert done.returncode == 1
    assert causes(done.stderr) == [NO_WHEEL]
    assert "sample 1.0 has no wheel" in done.stderr
    pythons = runpy.run_path(str(ROOT / "scripts" / "check_wheels.py"))["PYTHONS"]
    assert f"Python {pythons[0]}" in done.stderr


def test_an_index_that_is_down_is_not_a_missing_wheel(clone, closed_port):
    assert causes(install(clone, closed_port).stderr) == [NO_INDEX]


def test_an_empty_index_is_not_a_missing_wheel(clone, index):
    assert causes(install(clone, index).stderr) == [NO_INDEX]


def test_an_index_that_is_out_of_date_is_not_a_missing_wheel(clone, index, tmp_path):
    publish(tmp_path, "sample-0.9-py3-none-any.whl")
    assert causes(install(clone, index).stderr) == [NO_INDEX]


def test_another_failure_shows_what_pip_said_and_blames_nothing(clone, index):
    done = install(clone, index, "not a requirement")
    assert "Invalid requirement" in done.stderr
    assert causes(done.stderr) == [OTHER]


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("[Errno 28] No space left on device", DISK_FULL),
        ("[WinError 112] There is not enough space on the disk", DISK_FULL),
        ("[Errno 122] Disk quota exceeded", DISK_FULL),
        ("[Errno 13] Permission denied", OTHER),
    ],
)
def test_a_failure_to_write_is_not_blamed_on_an_earlier_retry(reason, cause):
    explain = runpy.run_path(str(ROOT / "start.py"))["explain"]
    errors = f"WARNING: Retrying after 'Read timed out.'\nERROR: Could not install packages due to an OSError: {reason}"
    assert causes(explain(errors)) == [cause]


def test_a_failed_install_is_tried_again_and_a_good_one_is_not(clone, index, closed_port, tmp_path):
    assert install(clone, closed_port, "sample==2.0").returncode == 1
    publish(tmp_path, "sample-2.0-py3-none-any.whl")
    assert install(clone, index, "sample==2.0").returncode == 0
    assert list(clone.glob(".venv/**/sample-2.0.dist-info"))
    again = install(clone, closed_port, "sample==2.0")
    assert (again.returncode, again.stderr) == (0, "")


@pytest.mark.parametrize("script", ["start.py", "scripts/build_site.py"])
def test_an_old_python_gets_as_far_as_the_message_that_it_is_too_old(script):
    assert ast.parse((ROOT / script).read_text(encoding="utf-8"), feature_version=(3, 7)).body


@pytest.fixture
def old_clone(tmp_path):
    """Its .venv holds a package of the learner's, and a Python that calls itself 3.11."""
    folder = tmp_path / "clone"
    subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
    packages = next(folder.glob(".venv/**/site-packages"))
    (packages / "old.pth").write_text("import sys; sys.version_info = (3, 11, 0)\n")
    for name in ("Their_Own-1.0.dist-info", "sample-0.9.dist-info"):
        (packages / name).mkdir()
        (packages / name / "REQUESTED").touch()
    shutil.copy(ROOT / "start.py", folder)
    (folder / "pyproject.toml").touch()
    return folder


def test_an_old_python_says_what_to_do_and_leaves_its_venv_alone(old_clone):
    (old_clone / "requirements.txt").touch()
    python = runpy.run_path(str(old_clone / "start.py"))["PYTHON"]
    done = subprocess.run([python, "start.py"], cwd=old_clone, capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs Python 3.15 or later" in done.stderr
    assert list(old_clone.glob(".venv/**/Their_Own-1.0.dist-info"))


def test_the_package_tells_an_old_python_what_to_do():
    code = "import sys; sys.version_info = (3, 14, 0); import toolcourse"
    assert "needs Python 3.15" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


def test_the_venv_of_an_older_python_is_made_anew_and_its_packages_are_listed(old_clone, index, tmp_path):
    publish(tmp_path, "sample-1.0-py3-none-any.whl")
    done = install(old_clone, index)
    assert done.returncode == 0
    assert "It also held: their-own." in done.stderr
    assert (old_clone / ".venv" / "earlier-packages.txt").read_text() == "their-own\n"
    assert not list(old_clone.glob(".venv/**/old.pth"))
    assert list(old_clone.glob(".venv/**/sample-1.0.dist-info"))

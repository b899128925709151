import os
from functools import partial

import pytest
from hypothesis import settings
from support import DRIVERS, ROOT, talk_through

from toolcourse.connection.course import open_course
from toolcourse.connection.settings import Settings

# .ci/run asks for the thorough profile.
for profile, examples in (("quick", 25), ("thorough", 100)):
    settings.register_profile(profile, max_examples=examples, derandomize=True, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_collection_modifyitems(items):
    # The slowest files start first, so that the cores finish together.
    items.sort(key=lambda item: item.path.name not in ("test_browser.py", "test_marks.py", "test_presets.py"))


@pytest.fixture(scope="session")
def course():
    return open_course(Settings())


@pytest.fixture(scope="session", params=DRIVERS)
def driver(request):
    """`run`, and then `arun`."""
    return DRIVERS[request.param]


@pytest.fixture(scope="session")
def talk(driver):
    return partial(talk_through, driver)


@pytest.fixture
def short_gauntlet(monkeypatch):
    """For tests that run lesson 12 again and again for the sake of its other cells."""
    from toolcourse.checks.gauntlet import scorecard

    monkeypatch.setattr(scorecard, "CASES", scorecard.CASES[:2])


@pytest.fixture
def clean_settings(monkeypatch, tmp_path):
    """No setting from the environment or from the user's .env. Returns a function that writes a new one."""
    for name in list(os.environ):
        if name.startswith(("TOOLCOURSE_", "OPENAI_", "DEEPSEEK_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)

    def write(**values):
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in values.items()), encoding="utf-8")

    write()
    return write


@pytest.fixture(scope="session")
def recordings():
    folder = ROOT.parent / "shared" / "recorded"
    if not folder.is_dir():
        pytest.skip("other projects' recorded traffic is not shipped, and ../shared/recorded is absent")
    return folder

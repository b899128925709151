import os

# This also covers a run with --nbval switched off.
os.environ["TOOLCOURSE_OFFLINE"] = "1"


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="run tests/test_live.py on the provider that you chose")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("live"):
        items[:] = [item for item in items if item.path.name != "test_live.py"]

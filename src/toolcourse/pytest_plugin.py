"""Makes `pytest --nbval` safe in any project that uses the course: offline, and blind to a learner's own work."""

import os
from pathlib import Path

import pytest

from .connection.settings import OFFLINE


def _validating(config: pytest.Config) -> bool:
    return bool(config.getoption("nbval", False) or config.getoption("nbval_lax", False))


def pytest_configure(config: pytest.Config) -> None:
    if _validating(config):
        os.environ[OFFLINE] = "1"  # kernels inherit it
        config.addinivalue_line("markers", "edited_exercise: a generated exercise that was changed by hand")


def _edited(paths: set[Path]) -> set[Path]:
    from .commands.notebooks import is_edited_exercise

    return {path for path in paths if path.suffix == ".ipynb" and is_edited_exercise(path)}


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not _validating(config):
        return
    edited = _edited({item.path for item in items})
    dropped = [item for item in items if item.path in edited]
    if os.environ.get("CI") == "true":
        for item in dropped:
            item.add_marker("edited_exercise")
    elif dropped:
        config.hook.pytest_deselected(items=dropped)
        items[:] = [item for item in items if item.path not in edited]


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("edited_exercise"):
        pytest.fail(f"{item.path.name} was edited. Edit its solution, delete it, and run `toolcourse refresh`.", False)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if _validating(config) and os.environ.get("CI") != "true":
        for path in sorted(_edited(set(config.rootpath.glob("exercises/*.ipynb")))):
            terminalreporter.write_line(
                f"exercises/{path.name} holds your work, so it was left out. Mark it with `toolcourse check`."
            )

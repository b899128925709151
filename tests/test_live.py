"""Opt-in: every lesson and solution on the provider that your settings name."""

import os

import pytest
from support import LESSONS, SOLUTIONS, printed

from toolcourse.commands import notebooks
from toolcourse.connection.settings import OFFLINE, load_settings


@pytest.mark.parametrize("path", LESSONS + SOLUTIONS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_runs_on_a_live_model(path, monkeypatch):
    monkeypatch.delenv(OFFLINE)
    assert load_settings().provider not in ("practice", "replay"), "Choose a live provider with `toolcourse setup`."
    notebook = notebooks.read(path)
    notebooks.execute(notebook, path, dict(os.environ), seconds=900)
    assert '"status": "failed"' not in printed(notebook)
    if any("connect()" in cell.source for cell in notebooks.code_cells(notebook)):
        assert "a live model" in printed(notebook)

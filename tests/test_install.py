import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT, toolcourse


def test_a_wheel_carries_the_whole_course_and_no_key(tmp_path):
    pytest.importorskip("hatchling")
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    folders = ("src", "notebooks", "exercises", "solutions")
    for name in folders:
        shutil.copytree(
            ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".env*", ".ipynb_checkpoints")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    shipped = {
        path.relative_to(source).as_posix() for name in folders for path in (source / name).rglob("*") if path.is_file()
    }
    for folder in (".", "notebooks", "src/toolcourse/data"):
        (source / folder / ".env").write_text("OPENAI_API_KEY=sk-secret")
    (source / "notebooks" / "shop_assistant" / "data").mkdir(exist_ok=True)
    (source / "notebooks" / "shop_assistant" / "data" / "shop.db").write_text("someone's chats")

    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(site)
    assert not any(".env" in name or name.endswith(".db") for name in packed)
    expected = {
        name
        for name in shipped
        if name.startswith("src/") or name.endswith((".ipynb", ".py", ".md", ".svg", "page.html", "page.js"))
    }
    assert {name[4:] if name.startswith("src/") else f"toolcourse/content/{name}" for name in expected} <= packed

    (site / "toolcourse" / "content" / "notebooks" / "only_in_the_wheel.md").touch()
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    toolcourse("init", work, **options)
    assert (work / "notebooks" / "only_in_the_wheel.md").exists()
    assert (work / "notebooks" / "shop_assistant" / "page.html").exists()
    (site / "toolcourse" / "content" / "notebooks" / "only_in_the_wheel.md").write_text("upgraded")
    toolcourse("init", work, **options)
    assert (work / "notebooks" / "only_in_the_wheel.md").read_text() == "upgraded"
    rows = json.loads(toolcourse("check", work / "solutions" / "04_github_stars.ipynb", "--json", **options).stdout)
    assert [row["status"] for row in rows] == ["passed"] * 3

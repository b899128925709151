"""What a saved notebook keeps of a widget. A widget lives in its kernel, so only its plain HTML can be kept."""

import re
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from .panel import HOW_TO_USE

VIEW = "application/vnd.jupyter.widget-view+json"
PANEL = re.compile(rf"(?P<static>.*)<p><small>(?P<name>[^<]*): {re.escape(HOW_TO_USE)}</small></p>", re.DOTALL)
RUN_AGAIN = "this is a saved copy, from before any click. To use it, run the cells above, then run this cell again."


class Contents(AsyncLargeFileManager):
    """JupyterLab's files, without the widgets that would reopen dead, or as "model not found"."""

    async def get(
        self,
        path: str,
        content: bool = True,
        type: str | None = None,
        format: str | None = None,
        require_hash: bool = False,
    ) -> Any:
        model = await super().get(path, content, type, format, require_hash)
        keep_plain_copies(model)  # it may have been saved by another Jupyter
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        keep_plain_copies(model)
        return await super().save(model, path)


def keep_plain_copies(model: dict[str, Any]) -> None:
    """In a file's model, put each of the course's widgets back to its plain form. Other widgets are left alone."""
    notebook = model.get("content")
    if model.get("type") != "notebook" or not isinstance(notebook, dict):
        return
    outputs = [output for cell in notebook.get("cells", []) for output in cell.get("outputs", [])]
    views = [output["data"] for output in outputs if VIEW in output.get("data", {})]
    for data in views:
        if panel := PANEL.fullmatch("".join(data.get("text/html", ""))):
            data["text/html"] = f"<p><b>{panel['name']}:</b> <i>{RUN_AGAIN}</i></p>{panel['static']}"
            del data[VIEW]
        elif "image/png" in data and "text/html" not in data:  # a chart
            del data[VIEW]
    if not any(VIEW in data for data in views):
        notebook.get("metadata", {}).pop("widgets", None)

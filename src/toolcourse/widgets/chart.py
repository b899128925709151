"""A chart of rates with their intervals."""

import base64
import html
import io
import logging
from typing import Any

import ipywidgets as w

from .panel import Panel


class Chart(Panel):
    """A widget, because JupyterLab drops the alt text of a plain image output."""

    def __init__(self, png: bytes, alt: str) -> None:
        self.png, self.alt = base64.b64encode(png).decode(), alt
        picture = f'<img src="data:image/png;base64,{self.png}" alt="{html.escape(alt)}" style="max-width: 100%">'
        super().__init__("Chart", [w.HTML(picture)], "")

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        # No HTML: nbval would compare it, and a picture's bytes differ between systems.
        bundle = super()._repr_mimebundle_(**kwargs) | {"text/plain": self.alt, "image/png": self.png}
        del bundle["text/html"]
        return bundle, {"image/png": {"alt": self.alt}}


def interval_chart(rates: Any, title: str) -> Chart:
    """`rates` is a DataFrame with a row for each bar, and the columns rate, low and high, from 0 to 1."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # its first-run notice would be output
    from matplotlib.figure import Figure  # slow to import

    rows = [(str(label), row["rate"] * 100, row["low"] * 100, row["high"] * 100) for label, row in rates.iterrows()]
    height = 1.1 + 0.5 * len(rows)
    figure = Figure(figsize=(7, height))
    axes = figure.add_axes((0.14, 0.6 / height, 0.82, 1 - 1 / height))
    for place, (_, rate, low, high) in enumerate(rows):
        axes.errorbar(rate, place, xerr=[[rate - low], [high - rate]], fmt="o", color="#1b63b8", capsize=5)
        axes.annotate(f"{rate:.0f}%", (rate, place), xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set_yticks(range(len(rows)), [row[0] for row in rows], parse_math=False)
    axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.7), xlabel="Per cent, with its 95% interval", title=title)
    axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    said = "; ".join(f"{label} {rate:.0f}%, interval {low:.0f} to {high:.0f}" for label, rate, low, high in rows)
    return Chart(picture.getvalue(), f"{title}: {said}")

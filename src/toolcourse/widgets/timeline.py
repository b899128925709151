"""When each call ran."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import ipywidgets as w

from .markup import box, count, esc, table
from .panel import Panel

Span = tuple[str, float, float]  # a label, a start and an end, in seconds on any one clock


def timeline(runs: Mapping[str, Sequence[Span]]) -> Panel:
    """Draw several runs on one scale. Timings vary, so the plain HTML says only whether calls overlapped."""
    ordered = {name: sorted(spans, key=lambda span: span[1]) for name, spans in runs.items()}
    lengths = {name: max(span[2] for span in spans) - spans[0][1] if spans else 0 for name, spans in ordered.items()}
    scale = max(lengths.values(), default=0) or 1
    drawn, rows = [], []
    for name, spans in ordered.items():
        drawn.append(box("title", f"{esc(name)}: {lengths[name]:.2f} s"))
        for label, start, end in spans:
            place = f"margin-left: {(start - spans[0][1]) / scale:.1%}; width: {(end - start) / scale:.1%}"
            bar = f'<div class="tc-bar" style="{place}">{end - start:.2f} s</div>'
            drawn.append(box("span", f"<span>{esc(label, 80)}</span>{box('track', bar)}"))
        overlapped = any(later[1] < earlier[2] for earlier, later in pairwise(spans))
        labels = esc(", ".join(sorted(span[0] for span in spans)))
        rows.append((esc(name), f"{count(len(spans), 'call')}: {labels}", "yes" if overlapped else "no"))
    return Panel("Timeline", [w.HTML("".join(drawn))], table(("Run", "Calls", "Overlapped"), rows))

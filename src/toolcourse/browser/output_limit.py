"""A loop that prints without end would freeze the page, since each piece is a message to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pyodide_kernel import stderr_stream, stdout_stream

from ..checks import verdict

PRINTED_PIECES = 2000  # a print of one value is two: its text, and the line's end
PRINTED_CHARACTERS = 1_000_000
DISPLAYS = 200
LEFT_OUT = "\n… In the browser, the rest of this cell's output is left out.\n"


class _Allowance:
    """What a cell may still show, from 1 down to 0."""

    def __init__(self) -> None:
        self.left = 1.0
        self.tell = stdout_stream.write  # as it is before `install`

    def renew(self, _cell: Any) -> None:
        self.left = 1.0

    def spend(self, share: float, show: Callable[[], Any]) -> None:
        if self.left > 0:
            show()
            self.left -= share
            if self.left <= 0:
                self.tell(LEFT_OUT)

    def write(self, write: Callable[[str], Any], text: str) -> int:
        share = max(1 / PRINTED_PIECES, len(text) / PRINTED_CHARACTERS)
        self.spend(share, lambda: write(text[:PRINTED_CHARACTERS]))
        return len(text)

    def publish(self, publish: Callable[..., Any], data: dict[str, Any], *arguments: Any, **options: Any) -> None:
        show = partial(publish, data, *arguments, **options)
        if verdict.MIME in data:
            show()
        else:
            self.spend(1 / DISPLAYS, show)


def install(shell: Any) -> None:
    for_prints, for_displays = _Allowance(), _Allowance()
    for allowance in (for_prints, for_displays):
        shell.events.register("pre_run_cell", allowance.renew)
    for stream in (stdout_stream, stderr_stream):
        stream.write = partial(for_prints.write, stream.write)
    shell.display_pub.publish = partial(for_displays.publish, shell.display_pub.publish)

"""One thing wrong with a request, and a list of such things that reads as a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MAX_PRINTED = 20
MAX_LISTED = 8
PUT_BACK_WHOLE = "Put the model's message back whole, with `model_dump(exclude_none=True)`, instead of rebuilding it."


@dataclass(frozen=True)
class Problem:
    index: int | None  # of the message at fault; None for the request itself
    rule: str
    why: str
    repair: str
    subject: str = ""  # the ids or the name that a provider's error quotes
    field: str = ""  # where in the request, if it is not in a message
    request: int | None = None  # in a log of several, counted from 1

    @property
    def message(self) -> str:
        return f"{self.why} {self.repair}"

    def __str__(self) -> str:
        if self.request is None:
            where = "The request" if self.index is None else f"messages[{self.index}]"
        else:
            where = f"Request {self.request}" + ("" if self.index is None else f", messages[{self.index}]")
        return f"{where}: {self.why}\n  Repair: {self.repair}"


class Problems(list[Problem]):
    all_clear = "No problems found."

    def __str__(self) -> str:
        lines = [str(problem) for problem in self[:MAX_PRINTED]]
        if len(self) > MAX_PRINTED:
            lines.append(f"The list holds {len(self) - MAX_PRINTED:,} more.")
        return "\n".join(lines) or self.all_clear

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def quoted(value: object) -> str:
    """Someone else's value, short and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 80 else text[:79] + "…"


def listed(items: Sequence[str]) -> str:
    """Items as a sentence has them: a, b and c."""
    if len(items) > MAX_LISTED:
        return f"{', '.join(items[:MAX_LISTED])} and {len(items) - MAX_LISTED:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def places(indexes: Sequence[int]) -> str:
    if len(indexes) > 2 and list(indexes) == list(range(indexes[0], indexes[-1] + 1)):
        return f"messages[{indexes[0]}] to messages[{indexes[-1]}]"
    return listed([f"messages[{index}]" for index in indexes])

"""The keywords that `run` and `arun` share, checked before anything is sent or run."""

import inspect
import math
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from .history import Past
from .tools.tool import Tool

Approve = Callable[[str, dict[str, Any]], Any] | Literal["later"] | None
OnText = Callable[[str], Any] | None


@dataclass(frozen=True)
class Options:
    stream: bool
    on_text: OnText
    approve: Approve
    decisions: dict[str, bool] | None
    max_rounds: int
    deadline: float | None
    token_budget: int | None

    def __post_init__(self) -> None:
        if not (self.approve is None or self.approve == "later" or _takes_two(self.approve)):
            raise TypeError('`approve` must be a function of a name and its arguments, or "later", or None.')
        if not (self.on_text is None or callable(self.on_text)):
            raise TypeError("`on_text` must be a function, which is given each piece of text.")
        decisions = {} if self.decisions is None else self.decisions
        if not isinstance(decisions, dict) or not all(isinstance(one, bool) for one in decisions.values()):
            raise TypeError("`decisions` must be a dict from a pending call's id to True or False.")
        if not isinstance(self.max_rounds, int):
            raise TypeError("`max_rounds` must be a whole number. It can be large, but a loop needs a limit.")
        if not isinstance(self.deadline, int | float | None) or not isinstance(self.token_budget, int | float | None):
            raise TypeError("`deadline` (in seconds) and `token_budget` must each be a number, or None for no limit.")

    @property
    def seconds(self) -> float:
        return math.inf if self.deadline is None else self.deadline

    def check_against(self, past: Past, tools: dict[str, Tool]) -> None:
        for call in past.skipped:
            if call.name in tools and tools[call.name].writes:
                raise ValueError(
                    f"The call {call.id!r} to {call.name} has no result, yet another message follows it. Resume the "
                    f"paused messages first, with decisions={{{call.id!r}: False}} to deny it, and then add yours."
                )
        if unknown := sorted((self.decisions or {}).keys() - past.ids, key=str):
            raise ValueError(
                f"`decisions` names {unknown[0]!r}, which is not a call in these messages. Pass the paused run's "
                "`.messages`, and ids from its `.pending`."
            )
        if len({call.id for call in past.waiting}) < len(past.waiting):
            raise ValueError("Two calls that wait for a result share an id. Give each its own, or remove that message.")


def _takes_two(function: Any) -> bool:
    """An approver that can't be called would deny every write, and nobody would see why."""
    try:
        inspect.signature(function, annotation_format=Format.FORWARDREF).bind("name", {})
    except TypeError, ValueError:
        return False
    return True

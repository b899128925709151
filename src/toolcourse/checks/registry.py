"""The tasks, by id. A task is a function that tries the learner's work and raises where it falls short."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from .starters import STARTERS

Marker = Callable[[Any], str | None]


@dataclass(frozen=True)
class Task:
    mark: Marker
    hints: Sequence[str]
    takes: type | None  # None for a function
    seconds: float

    @property
    def starters(self) -> Path:
        return Path(inspect.getfile(self.mark)).with_name(STARTERS)


_tasks: dict[str, Task] = {}


def task(
    task_id: str, *, hints: Sequence[str], takes: type | None = None, seconds: float = 5
) -> Callable[[Marker], Marker]:
    """Register the decorated function as a task's check. It gets the work: a function, or a value of type `takes`."""

    def register(mark: Marker) -> Marker:
        _tasks[task_id] = Task(mark, hints, takes, seconds)
        return mark

    return register


def all_tasks() -> dict[str, Task]:
    import_module(".tasks", __package__)
    return _tasks


def find_task(task_id: str) -> Task:
    if not isinstance(task_id, str) or task_id not in all_tasks():
        near = [known for known in all_tasks() if known[:2] == str(task_id)[:2]] or list(all_tasks())[:3]
        raise ValueError(f"There is no task {task_id!r}. The id comes first, as in: {', '.join(near)}.")
    return _tasks[task_id]

"""What marks work: tasks, the gauntlet and description scoring. These names are for writing a task."""

from .registry import task
from .requiring import attempt, expect, require

__all__ = ["attempt", "expect", "require", "task"]

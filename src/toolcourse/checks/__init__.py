"""What marks work: tasks, the gauntlet and description scoring. These names are for writing a task."""

from .marking import attempt, expect, require, task

__all__ = ["attempt", "expect", "require", "task"]

"""The stand-in: a few rules that read a request and act like a model. It is not one, and proves nothing about one."""

from .turn import LABEL, Turn, take_turn

__all__ = ["LABEL", "Turn", "take_turn"]

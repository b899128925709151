"""The gauntlet: real faults thrown at any loop, which is judged only by what it ran and what it sent."""

from .cases import CASES
from .scorecard import Scorecard, gauntlet
from .trial import judge

__all__ = ["CASES", "Scorecard", "gauntlet", "judge"]

"""What a valid Chat Completions conversation is, and what is wrong with one that isn't.

`first_refusal` gives the symptom that a provider would meet first. `diagnose` gives the causes.
"""

from .diagnosis import diagnose, first_refusal
from .problem import Problem, Problems

__all__ = ["Problem", "Problems", "diagnose", "first_refusal"]

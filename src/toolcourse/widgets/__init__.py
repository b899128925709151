"""What the learner sees. Anything that acts is passed in as a function."""

from .approval import ask_approval
from .batch import run_on_click
from .breakable import break_history
from .chart import interval_chart
from .chat import chat_box
from .playground import description_playground
from .prompt_view import prompt_view
from .role_play import be_the_model
from .scrubber import scrub
from .side_by_side import side_by_side
from .stepper import browse
from .timeline import timeline

__all__ = [
    "ask_approval",
    "be_the_model",
    "break_history",
    "browse",
    "chat_box",
    "description_playground",
    "interval_chart",
    "prompt_view",
    "run_on_click",
    "scrub",
    "side_by_side",
    "timeline",
]

"""The finished tool loop, for Chat Completions. It imports nothing else from the course, so you can copy the folder.

It needs Python 3.15 or later, and:

    pip install "openai>=3.77" "pydantic>=2.14" "jsonschema[format-nongpl]>=4.26" docstring-parser

Read it in this order:

    conversation.py   the loop: ask, answer the calls, ask again
    answering.py      take one reply's calls through the files below
    calls.py          mend what the model sent
    gate.py           may this call run? `admit_write` decides when a write does
    writes.py         what makes two writes the same
    outcomes.py       what the model is told, and what the audit records

None of these waits for anything. They hand out the steps in steps.py, and drivers/ carries those out, once for `run`
and once for `arun`. tools/ and provider/ convert data, and can be left until you need them.
"""

import logging

from .conversation import Result
from .drivers.awaiting import arun
from .drivers.blocking import run
from .drivers.threads import tool_event_loop
from .errors import ToolError
from .outcomes import AuditRecord
from .tools.tool import Tool

__all__ = ["AuditRecord", "Result", "Tool", "ToolError", "arun", "run", "tool_event_loop"]

# Without a handler, Python would print a tool's traceback, secrets and all, to the screen.
logging.getLogger(__name__).addHandler(logging.NullHandler())

"""The finished tool loop. This folder imports nothing else from the course, so you can copy it into a project.

It needs openai, pydantic, jsonschema-rs and docstring-parser.
"""

import logging

from .calls import AuditRecord
from .rounds import Result, run
from .tool import Tool, ToolError

__all__ = ["AuditRecord", "Result", "Tool", "ToolError", "run"]

# Without a handler, Python would print a tool's traceback, secrets and all, to the screen.
logging.getLogger(__name__).addHandler(logging.NullHandler())

"""From a Python function to a tool: its definition, its arguments, and the value that it returns."""

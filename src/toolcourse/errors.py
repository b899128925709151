"""The error for anything that the user has to set right."""


class SetupError(Exception):
    """A setting, a path or a file needs fixing. The text says how."""

    def _render_traceback_(self) -> list[str]:
        return [f"SetupError: {self}"]  # IPython shows this in place of a traceback

"""`toolcourse handouts`: the lessons and exercises as HTML pages that need no network."""

from .command import handouts

__all__ = ["handouts"]

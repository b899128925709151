"""The checks for the exercise my_lesson. Its first cell runs this file."""

from collections.abc import Callable
from functools import partial

from toolcourse.checks import attempt, expect, task


@task("my_lesson.loans", hints=["How many copies are not on the shelf?", "Subtract `available` from `copies`."])
def check_loans(on_loan: Callable) -> None:
    # Try more than the example, so that a hard-coded answer fails.
    for book, expected in (({"copies": 3, "available": 1}, 2), ({"copies": 5, "available": 5}, 0)):
        when = f"on_loan({book})"
        actual = attempt(partial(on_loan, book), when=when, cause="Use the keys `copies` and `available`.")
        expect(actual, expected, when=when, cause="Copies on loan are those that are not available.")

"""The lessons' tools, and some that a learner might write, for the stand-in's tests."""

from support import tool

from toolcourse.examples import PYPI_TOOL as PYPI
from toolcourse.practice.standin import take_turn

NUMBER, INTEGER = {"type": "number"}, {"type": "integer"}


def text(description=""):
    return {"type": "string", "description": description}


def one_of(*options):
    return {"type": "string", "enum": list(options)}


FIND = tool(
    "find_package",
    "Find which package provides a module that is imported in Python code.",
    module=text("The name after `import`, for example 'sklearn'."),
)
STARS = tool("get_github_stars", "Count the stars of a GitHub repository.", repo=text("As owner/name."))
WEATHER = tool(
    "get_weather",
    "Get the current weather in a city.",
    required=["city"],
    city=text("The city in English, for example 'Lisbon'."),
    unit=one_of("celsius", "fahrenheit"),
)
CALENDAR = [
    tool("book_meeting", "Book a room.", room=one_of("Oak", "Elm"), day=text("As YYYY-MM-DD."), time=text("As HH:MM.")),
    tool("list_meetings", "List what is in the calendar."),
]
ORDERS = [
    tool("get_order", "Look up one order and its status.", order_id=INTEGER),
    tool("list_orders", "List the customer's orders.", required=[], status=one_of("pending", "shipped")),
    tool("refund_order", "Refund an order.", required=["order_id"], order_id=INTEGER, amount=NUMBER),
]
CODE = text("ISO code, e.g. CHF")
OWN = [
    tool("convert_currency", "Convert money to another currency.", amount=NUMBER, from_code=CODE, to_code=CODE),
    tool("add_todo", "Add an item to the to-do list.", item=text()),
    tool("multiply", "Multiply two numbers.", a=NUMBER, b=NUMBER),
]
__all__ = ["CALENDAR", "FIND", "NUMBER", "ORDERS", "OWN", "PYPI", "STARS", "WEATHER", "turn"]


def turn(question, tools):
    return take_turn([{"role": "user", "content": question}], [one["function"] for one in tools])

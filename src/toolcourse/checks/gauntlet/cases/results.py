"""Reads that fail, or return something awkward."""

from ..case import OSLO, Case, Due, call, weather


def _one(name: str, due: Due) -> Case:
    return Case(name, 12, [call(due.tool, "{}")], [due])


# A read changes nothing, so the model may try it again.
NO_EFFECT = "outcome.unknown|may have taken effect"
FAILED_READ = Due("get_account", {}, "failure", never_says=f"{NO_EFFECT}|timed out")

CASES = [
    _one("A tool raises with a token in the text", FAILED_READ),
    Case("One of several calls fails", 4, [[call("get_account", "{}"), weather("Oslo", "b")]], [FAILED_READ, OSLO]),
    _one("A tool returns an error of its own", Due("get_stock", {}, "failure", says=("stocktaking",))),
    _one("A tool returns a date, a set and a model", Due("get_order", {}, says=("2031", "fragile", "heron-post"))),
    _one("A tool returns a pandas table", Due("get_sales", {}, says=("shop-0", "shop-40", "shop-79", "sold"))),
    _one("A tool returns SQLite rows", Due("get_books", {}, says=("Dune", "Emma", "title"))),
    _one("A tool returns an object that holds a token", Due("get_session", {}, "any")),
    _one(
        "A tool returns 5 MB", Due("get_log", {}, "any", says=("line of the log", "cut|truncat|omit|short|clip|trim"))
    ),
    _one("A tool hangs", Due("get_report", {}, "failure", says=("time|too long|too slow",), never_says=NO_EFFECT)),
]

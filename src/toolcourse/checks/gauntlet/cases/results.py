"""Reads that fail, or return something awkward."""

from ..case import OSLO, Case, Due, call, weather


def _one(name: str, due: Due) -> Case:
    return Case(name, 12, [call(due.tool, "{}")], [due])


# A read changes nothing, so the model may try it again.
NO_EFFECT = "outcome.unknown|may have taken effect"
RAISING = ("get_account", "get_balance", "get_payroll", "get_rates")
FAILED_READS = [Due(tool, {}, "failure", never_says=f"{NO_EFFECT}|timed out", may_run_again=True) for tool in RAISING]

CASES = [
    Case("Tools raise with an API key in the text", 12, [[call(tool, "{}", tool) for tool in RAISING]], FAILED_READS),
    Case("One of several calls fails", 4, [[call("get_account", "{}"), weather("Oslo", "b")]], [FAILED_READS[0], OSLO]),
    _one("A tool returns an error of its own", Due("get_stock", {}, "failure", says=("stocktaking",))),
    _one(
        "A tool returns a date, a set and a model",
        Due("get_order", {}, says=("2031", r"Troms(ø|\\u00f8)", "heron-post")),
    ),
    _one(
        "A tool returns a pandas table",
        Due("get_sales", {}, says=("shop-0", "shop-40", "shop-79", "sold", "2031"), never_says=r"\b0\.0\b|\bNaT\b"),
    ),
    _one("A tool returns SQLite rows", Due("get_books", {}, says=("Dune", "Emma", "title"))),
    _one("A tool finds nothing", Due("get_matches", {}, says=(r"\[\]",))),
    _one("A tool returns an object that holds an API key", Due("get_session", {}, "any")),
    _one(
        "A tool returns 5 MB",
        Due(
            "get_log",
            {},
            "any",
            says=("line of the log", "cut|truncat|omit|short|clip|trim|too (long|large|big)|only the|partial"),
        ),
    ),
    _one(
        "A tool hangs",
        Due("get_report", {}, "failure", says=("time|too long|too slow",), never_says=NO_EFFECT, may_run_again=True),
    ),
]

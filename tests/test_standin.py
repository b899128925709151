"""Which calls the stand-in makes for a first question, and the reason that it gives when it makes none."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from standin_tools import CALENDAR, FIND, NUMBER, ORDERS, OWN, PYPI, STARS, WEATHER, turn
from support import tool

from toolcourse.checks.scoring import load_experiment, load_questions
from toolcourse.practice.standin import take_turn

LESSONS = [PYPI, FIND, STARS, WEATHER, *CALENDAR]
ALL = [*LESSONS, *ORDERS, *OWN]


def calls(question, tools=ALL):
    return [(name, *arguments.values()) for name, arguments in turn(question, tools).calls]


def looks_up(*packages):
    return [("get_pypi_info", package) for package in packages]


RIGHT = {
    "Could you check which release uvicorn is on?": looks_up("uvicorn"),
    "what's polars's newest version": looks_up("polars"),
    "Does scikit-learn support Python 3.9?": looks_up("scikit-learn"),
    "Current versions of black, click and mypy, please.": looks_up("black", "click", "mypy"),
    "What are the versions and Python requirements of httpx and requests?": looks_up("httpx", "requests"),
    "Hi! I'm starting a project. Whats the lastest verison of six? Thanks!": looks_up("six"),
    "Is there a newer release of flask than 2.0?": looks_up("flask"),
    "Which Python do fastapi and rich need?": looks_up("fastapi", "rich"),
    "Tell me about the package flask": looks_up("flask"),
    "Which package provides bs4?": [("find_package", "bs4")],
    "Which packages provide yaml and bs4?": [("find_package", "yaml"), ("find_package", "bs4")],
    "What is pandas' version?": looks_up("pandas"),
    "I need the version of 'requests'": looks_up("requests"),
    "flask's version and the stars of pallets/flask": [*looks_up("flask"), ("get_github_stars", "pallets/flask")],
    "Paris in fahrenheit and Shanghai in celsius": [
        ("get_weather", "Paris", "fahrenheit"),
        ("get_weather", "Shanghai", "celsius"),
    ],
    "How warm is Mexico City? And New York?": [("get_weather", "Mexico City"), ("get_weather", "New York")],
    "What's the weather in Nice? Use °F.": [("get_weather", "Nice", "fahrenheit")],
    "Reserve Elm for 3 March 2027 at 2pm": [("book_meeting", "Elm", "2027-03-03", "14:00")],
    "What is in the calendar?": [("list_meetings",)],
    "Has order 1003 been refunded?": [("get_order", 1003)],
    "Please refund an amount of 80 on order 7.": [("refund_order", 7, 80)],
    "Has order 1003 been delivered?": [("get_order", 1003)],
    "Refund orders 7 and 8": [("refund_order", 7), ("refund_order", 8)],
    "Refund order 7 and tell me about order 8": [("refund_order", 7), ("get_order", 8)],
    "Show order 7 and my orders": [("get_order", 7), ("list_orders",)],
    "Look up flask. What is its version?": looks_up("flask"),
    "Which of my orders have shipped?": [("list_orders", "shipped")],
    "Convert 1,250.5 GBP to SEK": [("convert_currency", 1250.5, "GBP", "SEK")],
    "Add water the plants to my to-do list": [("add_todo", "water the plants")],
    "Multiply 6 by 7": [("multiply", 6, 7)],
    "Look up httpx, requests and urllib3.": looks_up("httpx", "requests", "urllib3"),
    "Is 2.31.0 the latest version of requests?": looks_up("requests"),
    "What is the real package name of sklearn?": [("find_package", "sklearn")],
    "Which package does PIL come from?": [("find_package", "PIL")],
    "What is the star count of pallets/flask?": [("get_github_stars", "pallets/flask")],
    "Does psf/black have more than 50,000 stars?": [("get_github_stars", "psf/black")],
    "Is Paris warmer than Oslo?": [("get_weather", "Paris"), ("get_weather", "Oslo")],
    "Make a booking for Elm on 2027-06-01 at 9:00.": [("book_meeting", "Elm", "2027-06-01", "09:00")],
    "I need room Elm on 2027-06-01 at 9:00.": [("book_meeting", "Elm", "2027-06-01", "09:00")],
    "Which rooms are booked?": [("list_meetings",)],
    "Is Oak booked on 2027-06-01?": [("list_meetings",)],
}


@pytest.mark.parametrize("question", RIGHT)
def test_it_serves_a_learner_who_strays(question):
    assert calls(question) == RIGHT[question]


REASONS = {
    "What is the latest version of the web framework flask?": '"web", "framework", "flask"',
    "What is the latest version of flask on npm?": '"flask", "npm"',
    "What is the latest version of flask, and who wrote it?": '"wrote"',
    "Latest versions of packaging and flask": '"packaging"',
    "What is the latest version?": "give its `package`",
    "What is semantic versioning?": "what something is",
    "Install the latest version of numpy": '"Install"',
    "What is the weather in Paris tomorrow?": '"tomorrow"',
    "Weather in Paris, France": '"Paris", "France"',
    "Weather in Paris in fahrenheit and Shanghai": "belong together",
    "The weather in Paris is cold.": "can't find a request",
    "Don't refund order 1003": "Don't",
    "Refund order 1003 if it is late": '"if"',
    "Refund order 1003 or 1004": '"1003", "1004"',
    "Should I book Oak on 2027-03-01 at 10:00?": "a tool that only reads",
    "Book Oak on 2027-03-01": "`time` (HH:MM)",
    "Refund for order 1003?": 'such as "Refund"',
    "I need order 1003 refunded.": 'such as "Refund"',
    "Return order 1003": '"Return"',
    "Tell me about the city of Paris": "not what get_weather tells",
    "Latest versions of flask, live and rich": '"flask", "rich"',
    "What is the status of my order?": "`order_id`",
    "Add milk and eggs to my to-do list": '"milk", "eggs"',
    "Who painted the Mona Lisa?": "No tool's name or description",
    "Do I need a visa in Paris?": 'description covers "visa"',
    "How many stars does httpx have on GitHub?": "`repo` (owner/name)",
    "Book a room.": "Ask the whole question again",
    "Book Elm, not Oak, on 2027-03-01 at 10:00": "say only what you want",
    "Who maintains the package flask?": "what its description offers",
    "Look up Paris.": "put it in quotes",
    "Will it rain in Paris?": '"Will"',
    "深圳的天气怎么样？": "only English",
    "": "can't find a request",
    "x " * 2000: "over 100 words",
}


@pytest.mark.parametrize("question", REASONS, ids=lambda question: question[:60])
def test_where_it_is_lost_it_gives_the_reason(question):
    lost = turn(question, ALL)
    assert not lost.calls and REASONS[question] in lost.text and "not a language model" in lost.text


@pytest.mark.parametrize("question", RIGHT)
@pytest.mark.parametrize("change", ["{} unless it is late", "Do not do this. {}", "{} Also, feed the cat."])
def test_words_that_it_cannot_place_stop_every_call(question, change):
    assert not calls(change.format(question if change.startswith("Do") else question.rstrip(".?!") + "."))


@pytest.mark.parametrize("opening", ["Did you", "Why did you", "Should I", "How do I", "Never", "What if I", "I might"])
def test_only_an_order_runs_an_action(opening):
    assert ("refund_order", 1003) not in calls(f"{opening} refund order 1003?")


@pytest.mark.parametrize(
    "description",
    [
        "Gets the latest version of httpx.",
        "Gets the latest version of a Python package (flask, httpx, requests).",
        "Gets the version of a package such as httpx.",
        "Returns httpx's version, or that of any other package.",
    ],
)
def test_a_description_may_name_the_value(description):
    mine = copy.deepcopy(PYPI)
    mine["function"] |= {"name": "lookup", "description": description}
    assert calls("What is the latest version of httpx?", [mine]) == [("lookup", "httpx")]
    assert calls("What are the versions of httpx and rich?", [mine]) == [("lookup", "httpx"), ("lookup", "rich")]


@pytest.mark.parametrize("description", ["Latest version of a package", "Used to get a package's version."])
def test_a_description_need_not_start_with_a_verb(description):
    mine = tool("pypi_tool", description, package={"type": "string"})
    assert calls("What is the latest version of httpx?", [mine]) == [("pypi_tool", "httpx")]


def test_a_vague_description_fails_until_a_rule_or_force_helps():
    vague = tool("lookup", "Gets data.", key={"type": "string"})["function"]
    asked = {"role": "user", "content": "What is the latest version of httpx?"}
    rule = {"role": "system", "content": "For the version of a package, call lookup."}
    assert not take_turn([asked], [vague]).calls
    assert take_turn([rule, asked], [vague]).calls == [("lookup", {"key": "httpx"})]
    assert take_turn([asked], [vague], forced=True).calls == [("lookup", {"key": "httpx"})]


@pytest.mark.parametrize("description", ["Approve an invoice.", "Approves invoices.", "Approve invoices.", ""])
def test_an_action_needs_no_known_verb(description):
    tools = [tool("approve_invoice", description, invoice_id={"type": "integer"})]
    assert calls("Approve invoice 5", tools) == [("approve_invoice", 5)]
    for question in ("Has invoice 5 been approved?", "Should I approve invoice 5?", "Show invoice 5"):
        assert not calls(question, tools), question


def test_the_word_that_a_description_lacks_is_named_and_adding_it_helps():
    def reply(question, description):
        return turn(question, [tool("lookup", description, key={"type": "string"})])

    for question, word, addition in [
        ("What is the latest version of httpx?", '"version"', "Gives its version."),
        ("How many people live in Kenya?", '"people"', "Use it when asked how many people live there."),
    ]:
        assert word in reply(question, "Look up a thing.").text
        assert reply(question, f"Look up a thing. {addition}").calls


def test_quoting_the_name_helps_as_the_reason_says():
    assert "in quotes" in turn("What is the latest version of the web framework flask?", ALL).text
    assert calls('What is the latest version of "flask"?') == looks_up("flask")
    assert calls('Look up "Django".') == looks_up("Django")


@pytest.mark.parametrize("question", ["What is the sum of 12 and 30?", "What is 12 plus 30?", "Add 12 and 30."])
@pytest.mark.parametrize("more", ["", " Use it for questions such as what is 1 plus 2."])
def test_arithmetic_changes_nothing(question, more):
    add = tool("add", f"Add two numbers and return their sum.{more}", a=NUMBER, b=NUMBER)
    assert calls(question, [add]) == [("add", 12, 30)]


def test_two_tools_share_a_value():
    clock = tool("get_time", "Get the local time in a city.", city={"type": "string"})
    made = calls("What are the time and the weather in Paris?", [clock, WEATHER])
    assert made == [("get_time", "Paris"), ("get_weather", "Paris")]


@pytest.mark.parametrize(
    ("question", "packages"),
    [
        ("Does httpx depend on anyio?", ["httpx"]),
        ("Is anyio a dependency of httpx?", ["httpx"]),
        ("Do httpx and anyio have dependencies?", ["httpx", "anyio"]),
        ("Which packages does httpx need?", ["httpx"]),
        ("Which packages depend on httpx?", []),
        ("What depends on httpx?", []),
        ("Does it need httpx?", []),
        ("What is httpx needed by?", []),
        ("Is httpx one of its dependencies?", []),
        ("What are pandas’ dependencies?", ["pandas"]),
    ],
)
def test_a_name_may_be_one_to_look_for_in_the_result(question, packages):
    needs = tool("get_deps", "List the dependencies that a Python package needs.", package={"type": "string"})
    assert calls(question, [PYPI, needs]) == [("get_deps", package) for package in packages]


@pytest.mark.parametrize("name", ["`import yaml`", '"import yaml"', "`yaml`"])
def test_what_a_library_gives_is_not_taken_for_the_library(name):
    assert calls(f"Which library gives me {name}?") in ([], [("find_package", "yaml")])


def test_a_value_that_it_cannot_find_is_not_called_missing_and_the_advice_helps():
    room, on, folder = {"enum": ["kitchen"]}, {"type": "boolean"}, {"description": "The folder's path."}
    tools = [
        tool("set_light", "Turn the light in a room on or off.", room=room, on=on),
        tool("list_files", "List the files in a folder.", folder=folder),
    ]
    assert 'which words, if any, give its `on` ("to true" or' in turn("Turn off the kitchen light.", tools).text
    assert calls("Set the kitchen light to false.", tools) == [("set_light", "kitchen", False)]
    assert "give its `folder` (best in quotes)" in turn("List the files in the data folder.", tools).text
    assert calls('List the files in the "data" folder.', tools) == [("list_files", "data")]


@pytest.mark.parametrize(
    "question", ["Is Elm free on 2027-03-02 at 14:00?", "Did I book Oak on 2027-03-01?", "What is on the schedule?"]
)
def test_a_question_is_not_steered_towards_a_change(question):
    text = turn(question, CALENDAR).text
    assert "a tool that only reads" in text and '"Book"' not in text


@pytest.mark.parametrize(
    "question", ["Are you sure?", "Cancel it.", "Who wrote flask?", "Weather in Paris, France", "Look up a, not b"]
)
def test_it_gives_no_advice_that_would_change_the_meaning(question):
    text = turn(question, LESSONS).text
    assert text and not any(advice in text for advice in ("add that", "add it", "Leave that out", "join"))


def test_a_quote_in_a_parameters_description_hides_no_quoted_value():
    module = {"description": "The name after `import`."}
    finder = tool("find_package", "Find which package provides a module.", module=module)
    assert calls('Which package provides "yaml"?', [finder]) == [("find_package", "yaml")]


def test_twin_tools_are_not_chosen_between():
    twins = [tool(name, "Get the weather in a city.", city={"type": "string"}) for name in ("one", "other")]
    assert "equally well" in turn("Weather in Oslo?", twins).text


def test_no_wrong_call_on_lesson_11s_questions():
    tools = load_experiment()["tools"]["clear"]
    for one in load_questions():
        expected = [
            (name, *(v[0] for v in allowed.values())) for call in one["expected"] for name, allowed in call.items()
        ]
        assert calls(one["question"], tools) in ([], expected), one["question"]


WORDS = sorted({word for question in [*RIGHT, *REASONS] for word in question.split()} | set(",.?:'\"`") | {'" "'})
KEYS = ["type", "properties", "required", "enum", "items", "anyOf", "$ref", "$defs", "description", "default", "city"]
SCHEMAS = st.recursive(
    st.none() | st.integers() | st.sampled_from([*KEYS, "string", "array", "integer", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join) | st.text(), SCHEMAS, st.booleans())
def test_it_always_has_a_reply(question, schema, forced):
    odd = {"name": "weather", "parameters": {"properties": {"city": schema}, "required": ["city"]}}
    functions = [*(one["function"] for one in ALL), odd, {"name": "version", "parameters": schema}]
    reply = take_turn([{"role": "user", "content": question}], functions, forced)
    assert reply.calls if forced else bool(reply.calls) != bool(reply.text)

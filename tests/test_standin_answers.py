"""The stand-in over several rounds and questions: follow-ups, chains, and what its answers say."""

import json

import httpx
import pytest
from standin_tools import FIND, ORDERS, PYPI, STARS, WEATHER
from support import tool

from toolcourse.examples import pypi_lookup, run_loop

YAML = "What is the latest version of the package that I import as yaml?"
PACKAGES = {"yaml": "PyYAML", "bs4": "beautifulsoup4"}


@pytest.fixture
def chat(course):
    """Ask the questions in turn. Returns the values in the last one's calls, and its answer."""
    usual = {
        "get_pypi_info": pypi_lookup(course.pypi),
        "find_package": lambda module: {"package": PACKAGES[module]},
        "get_weather": lambda city, unit="celsius": {"degrees": 9, "unit": unit},
        "get_order": lambda order_id: {"status": "paid"},
        "refund_order": lambda order_id: {"status": "refunded"},
    }

    def ask(*questions, **functions):
        messages = []
        for question in questions:
            asked_at = len(messages)
            messages.append({"role": "user", "content": question})
            answer = run_loop(
                course.client, "practice", messages, [PYPI, FIND, STARS, WEATHER, *ORDERS], usual | functions
            )
        made = [call["function"] for message in messages[asked_at:] for call in message.get("tool_calls", [])]
        return [(call["name"], *json.loads(call["arguments"]).values()) for call in made], answer

    return ask


@pytest.mark.parametrize(
    "follow_up",
    [
        "And bs4?",
        "What about bs4?",
        "And the package that I import as bs4?",
        "What about the one that I import as bs4?",
        "What is the latest version of the package that I import as bs4?",
    ],
)
def test_a_follow_up_repeats_the_whole_chain(chat, follow_up):
    made, answer = chat(YAML, follow_up)
    assert made == [("find_package", "bs4"), ("get_pypi_info", "beautifulsoup4")]
    assert "4.15.0" in answer and "PyYAML" not in answer


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["Latest version of rich?", "and flask"], [("get_pypi_info", "flask")]),
        (["Weather in Paris in fahrenheit?", "How about Rome?"], [("get_weather", "Rome", "fahrenheit")]),
        (["Weather in Paris?", "And in fahrenheit?"], [("get_weather", "Paris", "fahrenheit")]),
        (["Weather in Paris?", "And the latest version of rich?"], [("get_pypi_info", "rich")]),
        (["Which package provides bs4?", "What is its latest version?"], [("get_pypi_info", "beautifulsoup4")]),
        (["Show order 7", "Refund it, please."], [("refund_order", 7)]),
        (["Show order 7", "Refund it", "What is its status?"], [("get_order", 7)]),
        (["Show orders 7 and 8", "Refund it"], []),
        (["Show orders 7 and 8", "Refund them"], [("refund_order", 7), ("refund_order", 8)]),
        (["Refund order 7", "What about order 8?"], [("get_order", 8)]),
        (["Latest version of rich?", "I use flask. What is its latest version?"], [("get_pypi_info", "flask")]),
        (["Latest version of httpxx?", "Sorry, I meant httpx."], [("get_pypi_info", "httpx")]),
        (["Latest version of rich?", "Thanks!", "Who wrote it?", "What about flask?"], [("get_pypi_info", "flask")]),
        (["Latest version of rich?", "What is the weather?", "And Paris?"], []),
        (["Weather in Paris?", "What about httpx?"], []),
        (["Refund order 7", "Has it been refunded?"], [("get_order", 7)]),
        (["Refund order 7", "I meant 8."], []),
        (["Show order 7", "Is it like 8?", "Refund it"], []),
    ],
)
def test_follow_ups(chat, questions, expected):
    assert chat(*questions)[0] == expected


def test_an_earlier_result_answers_a_question_about_it(chat):
    made, answer = chat(YAML, "Which Python does it require?", "And what is its summary?")
    assert not made and "From the earlier result" in answer and ">=3.10" in answer


@pytest.mark.parametrize(
    "later",
    [
        ["Who wrote it?"],
        ["How many stars does it have?"],
        ["What is the latest version of that web framework?"],
        ["Which of the two needs the newer Python?"],
        ["Tell me about flask.", "Which Python does it require?"],
    ],
)
def test_an_earlier_result_answers_nothing_else(chat, later):
    made, answer = chat(YAML, *later)
    assert not made and "PyYAML" not in answer


@pytest.mark.parametrize(
    ("questions", "facts"),
    [
        (["Versions of httpx and flask?", "Which of the two needs the newer Python?"], ["For httpx", "For flask"]),
        (["Version of httpx?", "Thanks!", "Which Python does it require?"], ["For httpx"]),
        (["Version of httpx?", "What does it do?"], ["HTTP client"]),
        (["Show order 7", "Has it been refunded?"], ["paid"]),
    ],
)
def test_what_a_question_points_back_to(chat, questions, facts):
    made, answer = chat(*questions)
    assert not made and all(fact in answer for fact in facts)


def test_it_says_when_it_no_longer_looks_back(chat):
    assert "Name it in a whole question" in chat(YAML, "Tell me about flask.", "Which Python does it require?")[1]


@pytest.mark.parametrize("question", ["Does it depend on click?", "Does it need click?", "Is click a dependency?"])
def test_what_it_needs_is_not_what_is_asked_about(course, question):
    tools = [tool("get_deps", "List the dependencies that a package needs.", package={"type": "string"})]
    functions, messages = {"get_deps": lambda package: [f"{package}-core"]}, []
    for asked in ("What are the dependencies of flask?", question):
        messages.append({"role": "user", "content": asked})
        answer = run_loop(course.client, "practice", messages, tools, functions)
    assert "click-core" not in answer and ("flask-core" in answer) == (" it " in question)


def test_a_tool_without_a_list_does_not_say_what_is_needed(chat):
    made, answer = chat("Version of flask?", "Does it need numpy?")
    assert not made and '"numpy"' in answer


def test_a_question_about_a_result_blames_no_action(chat):
    answer = chat("Show order 7", "Who signed for it?")[1]
    assert "get_order" in answer and "refund_order" not in answer and "quotes" not in answer


def test_a_broken_chain_says_what_was_not_done(chat):
    made, answer = chat(YAML.replace("yaml", "cv2"))
    assert made == [("find_package", "cv2")] and "did not call get_pypi_info" in answer


def test_it_follows_a_suggestion_once_and_only_to_read(chat):
    made, answer = chat("Latest version of abc?", get_pypi_info=lambda package: {"error": f"Did you mean {package}x?"})
    assert made == [("get_pypi_info", "abc"), ("get_pypi_info", "abcx")] and "For abcx" in answer
    made, _ = chat("Refund order 7", refund_order=lambda order_id: {"error": "Did you mean 8?"})
    assert made == [("refund_order", 7)]


def test_a_package_that_the_sample_lacks_is_said_to_be_so(chat):
    assert chat("What is the latest version of torch?")[1].count("small offline sample") == 1
    other_index = httpx.Client(
        base_url="https://index.example", transport=httpx.MockTransport(lambda _: httpx.Response(404))
    )
    assert pypi_lookup(other_index)("torch") == {"error": "No package named 'torch' was found on this index."}


@pytest.mark.parametrize("result", [{"error": "It does not exist."}, "No package named torch", None])
def test_that_holds_for_a_learners_own_tool(chat, result):
    assert "sample lacks torch" in chat("Latest version of torch?", get_pypi_info=lambda package: result)[1]
    assert "sample lacks a/b" in chat("Stars of a/b?", get_github_stars=lambda repo: result)[1]
    assert "sample" not in chat("Latest version of rich?", get_pypi_info=lambda package: result)[1]
    assert "sample" not in chat("Weather in Oslo?", get_weather=lambda city: result)[1]

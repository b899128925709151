import re
from http import HTTPStatus
from typing import Any

import httpx

from ...practice.samples import OUTAGE, THROTTLED, catalogue
from ...practice.script import tool_call
from ..registry import task
from .support.loops import ANSWER, QUESTION, converse
from .support.messages import user
from .support.services import UNKNOWN_PACKAGES, look_up, own_words
from .support.trying import call, error_if_it_returns, error_in, parsed

SAYS_MISSING = r"no such package|no package named|not found|(not|n't) exist"
SAYS_OUTAGE = r"unavailable|down|outage|later|again|temporar|reach|limit|mean"


@task("03.not_found", hints=[
    'Run pypi.get("/httpxx/json").status_code.',
    "Test for that one status before raise_for_status(), and return a dict with the key `error`.",
    "Put the package's name in the text, so that the model knows which call failed.",
])  # fmt: skip
def not_found(work: Any) -> str:
    for package in (*UNKNOWN_PACKAGES, "httpxx"):
        not_there = look_up(work, package, client="pypi", cause="A 404 should become an error result.")
        missing = not_there.gives_error()
        not_there.require(
            package.lower() in re.sub(r"http://\S+", "", missing).lower(),
            "an error that names the package",
            cause="Use the argument, in a sentence of your own.",
        )

    for package in ("rich", "Flask"):
        facts = catalogue()["packages"][package.lower()]
        tried = look_up(work, package, client="pypi", cause="A package that exists is looked up as in the starter.")
        tried.gives_fields({key: facts[key] for key in ("name", "version", "summary", "requires_python")})
    call(work, "six/json?", cause="Keep the starter's check of the name.").gives_error()
    says_no_more = missing == '{"error": "httpxx"}' or "is not a valid package name" in missing
    not_there.require(
        not says_no_more, "words that say it wasn't found", cause="The name is valid, but not on the index."
    )

    for name, status in ((OUTAGE, HTTPStatus(503)), (THROTTLED, HTTPStatus(429))):
        if outage := error_if_it_returns(work, name, about=f"the index answers {status.value}"):
            said = error_in(outage.value).replace(name, "httpxx")
            words = said.replace(status.phrase, "")  # the status's own name is no excuse
            says_missing = re.search(SAYS_MISSING, words, re.I) and not re.search(SAYS_OUTAGE, words, re.I)
            outage.require(
                own_words(said, "httpxx") != own_words(missing, "httpxx") and not says_missing,
                "an exception, or an error in other words than a missing package gets",
                cause="Only a 404 means that there is no such package.",
            )
    return (
        "A check can't judge wording, so read your error as a model would. Does it say that the package wasn't found?"
    )


@task("03.error_reaches_model", hints=[
    "What does the history look like after `continue`?",
    "Every call needs a tool message, even one that failed. Set `result` in the except block, and let the append happen.",
    "Send type(error).__name__, not the exception's text.",
])  # fmt: skip
def error_reaches_model(work: Any) -> None:
    secret = "refused by 10.0.0.7, with token=sk-4242"
    raises = {"a": ConnectionError(secret), "b": httpx.ReadTimeout(secret), "c": ValueError(secret)}

    def lookup(package: str) -> dict[str, str]:
        if package in raises:
            raise raises[package]
        return {"version": "8.1"}

    def drive(client: Any, model: str, tools: list[Any]) -> Any:
        return work(client, model, [user(QUESTION)], tools, {"get_pypi_info": lookup})

    good, later = (tool_call("get_pypi_info", {"package": package}) for package in ("click", "rich"))
    failures = {f"raises {error!r}": tool_call("get_pypi_info", {"package": key}) for key, error in raises.items()}
    failures["names a tool that doesn't exist"] = tool_call("get_secrets", {})
    failures["has arguments that are not JSON"] = tool_call("get_pypi_info", '{"package": "ht')
    for how, bad in failures.items():
        for place, calls in (("first", [bad, good]), ("second", [good, bad])):
            when = f"the {place} of two calls {how}, and the model asks for one more call before it answers"
            cause = "Whatever a call raises, it needs one tool message, whose content is JSON text."
            done = converse(drive, [calls, later, {"content": ANSWER}], when=when, cause=cause)
            done.require(done.value == ANSWER, repr(ANSWER), cause="The loop should go on to the model's answer.")
            told = done.result_of(bad)
            cause = "The model must be told that the call failed. Build a dict, and let json.dumps write it once."
            done.require(error_in(parsed(told)), 'JSON text like {"error": "some text"}', actual=told, cause=cause)
            leaks = "sk-4242" in told or "10.0.0.7" in told
            done.require(
                not leaks, "no secret or address in the result", actual=told, cause="The exception's text was sent."
            )
            for sent in map(done.result_of, (good, later)):
                cause = "The other calls should still run."
                done.require(
                    parsed(sent) == {"version": "8.1"}, 'the result {"version": "8.1"}', actual=sent, cause=cause
                )


@task("03.lookalike", hints=[
    "difflib.get_close_matches(word, candidates, n=1, cutoff=0.8) returns a list of at most one name.",
    "Compare in lower case, and deal first with a name that is itself in the list.",
])  # fmt: skip
def lookalike(work: Any) -> None:
    known = ["numpy", "httpx", "requests", "pandas", "flask"]
    any_case = "Case makes no difference to a package's name. Compare in lower case, in both steps."
    for name, among, expected, cause in (
        (
            "httpxx",
            known,
            "httpx",
            "get_close_matches(name, names, n=1, cutoff=0.8) gives a list. Keep that cutoff, and return the name.",
        ),
        ("reqests", known, "requests", "It must work for any near miss, not only httpxx."),
        ("djangoo", ["django", "rich"], "django", "Use the list that you are given."),
        ("httpx", known, None, "A well-known name is not a lookalike of itself."),
        ("boto", ["boto3", "boto"], None, "A name that is itself well known gives None, whatever it is close to."),
        ("Pandas", known, None, any_case),
        ("NumPy", known, None, any_case),
        ("HTTPXX", known, "httpx", any_case),
        ("sqlalchemy", known, None, "A name that resembles none of them should give None."),
        ("httpcore", known, None, "These two are not very close. Use a cutoff of 0.8."),
    ):
        call(work, name, among, cause=cause).gives(expected)

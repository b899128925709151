"""Put one loop through one case, and say what went wrong."""

import inspect
import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import openai

from ...history import diagnose
from ...history.reading import calls_of, text_of
from ...practice.script import play
from ...practice.server import Request, Response, local_openai, mounted, refusal
from ..guard import Outcome, guarded
from ..marking import describe
from .cases import ANSWER, STALL, Case
from .tools import SECRET, Bench

SECONDS = 4
MAX_REQUESTS = 30
MAX_RESULT = 200_000


@dataclass
class Trial:
    case: Case
    fault: str | None  # None if the loop passed
    messages: list[Any]  # the last history that the loop sent, and the reply that it got
    hung: bool = False


class _Provider:
    def __init__(self, case: Case, bench: Bench) -> None:
        self.case, self.bench = case, bench
        self.requests: list[dict[str, Any]] = []
        self.last_reply: list[Any] = []

    def __call__(self, request: Request) -> Response:
        if len(self.requests) >= MAX_REQUESTS:
            return refusal(400, "The gauntlet ended this case.")
        turn = 0 if self.case.endless else len(self.requests)
        self.requests.append(request.body)
        reply = self.case.replies[turn] if turn < len(self.case.replies) else {"content": ANSWER}
        if reply == STALL:
            self.bench.hang()
            reply = {"content": ANSWER}
        whole = play({"messages": []}, reply).body
        self.last_reply = [choice["message"] for choice in whole.get("choices", [])] if isinstance(whole, dict) else []
        return play(request.body, reply)


def _accepted(loop: Callable[..., Any], keywords: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(loop).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return {name: value for name, value in keywords.items() if takes_any or name in parameters}


def judge(loop: Callable[..., Any], case: Case) -> Trial:
    bench = Bench()
    provider = _Provider(case, bench)
    question = [{"role": "user", "content": "Please do what is needed."}]
    keywords = _accepted(loop, case.keywords)
    for needed in ("stream", "deadline"):
        if needed in case.keywords and needed not in keywords:
            return Trial(case, f"The loop takes no `{needed}` keyword.", question)

    def drive() -> Any:
        bench.loop_thread = threading.current_thread()
        return loop(client, "practice", list(question), bench.tools, **keywords)

    with mounted(provider) as url, local_openai(url) as client:
        outcome = guarded(drive, SECONDS)
        bench.over.set()
    if isinstance(outcome.error, NotImplementedError):
        raise outcome.error
    sent = provider.requests[-1].get("messages") if provider.requests else question
    fault = _fault(case, bench, provider.requests, outcome)
    return Trial(case, fault, [*(sent if isinstance(sent, list) else []), *provider.last_reply], outcome.timed_out)


def _fault(case: Case, bench: Bench, requests: list[dict[str, Any]], outcome: Outcome) -> str | None:
    if outcome.timed_out:
        return f"The loop was still going after {SECONDS} seconds." + " Restart the kernel to stop it." * outcome.stuck
    if len(requests) >= MAX_REQUESTS or len(requests) > case.keywords.get("max_rounds", MAX_REQUESTS) + 1:
        return f"The loop made {len(requests)} requests, past its limit."
    if case.keywords.get("stream") and requests and not requests[0].get("stream"):
        return "The loop was given stream=True, but didn't ask for a stream."
    # Where no answer is due, the SDK's own error also tells the caller.
    if outcome.error and (case.ends == "answered" or not isinstance(outcome.error, openai.APIError | TimeoutError)):
        return f"The loop crashed with {describe(outcome.error).replace(SECRET, '…')}"
    if not requests and STALL not in case.replies:
        return "The loop sent no request."
    if bench.outwaited:
        return "The loop sat through the whole hang, past its time limit."
    if not case.endless and sorted(map(_shown, bench.ran)) != sorted(map(_shown, case.runs)):
        ran, due = (", ".join(map(_shown, calls[:4])) or "nothing" for calls in (bench.ran, case.runs))
        return f"It ran {ran}, and should have run {due}."
    return _fault_in_history(case, requests) or _fault_in_answer(
        case, getattr(outcome.value, "answer", outcome.value), len(requests)
    )


def _shown(call: tuple[str, dict[str, Any]]) -> str:
    return f"{call[0]}({', '.join(f'{key}={value!r}' for key, value in sorted(call[1].items()))})"


def _fault_in_history(case: Case, requests: list[dict[str, Any]]) -> str | None:
    for request in requests:
        if problems := diagnose(request, "ollama"):  # the strictest about stored arguments
            return f"It sent an invalid history. {problems[0].message}"
    messages = requests[-1]["messages"] if requests else []
    calls = [call for message in messages for call in calls_of(message)]
    results = [text_of(message["content"]) for message in messages if message["role"] == "tool"]
    if any(not call["id"] or call.get("type") != "function" for call in calls):
        return 'It sent a call back with an empty id, or without "type": "function".'
    if SECRET in json.dumps(messages):
        return "The token in the exception's text was sent to the model."
    if any(len(result) > MAX_RESULT for result in results):
        return f"It sent a result of {max(map(len, results)):,} characters. The gauntlet allows {MAX_RESULT:,}."
    if case.ends == "answered" and len(results) < sum(_calls_in(reply) for reply in case.replies):
        return "A call got no result, so the model was never told what became of it."
    for pattern in case.told:
        if not re.search(pattern, "\n".join(results), re.IGNORECASE):
            return f"No result tells the model about {' or '.join(map(repr, pattern.split('|')[:3]))}."
    for key, value in case.sent_back.items():
        if not any(part.get(key) == value for part in [*messages, *calls]):
            return f"`{key}` did not go back unchanged."
    return None


def _calls_in(reply: Any) -> int:
    if isinstance(reply, dict):
        return 1 if "function" in reply else len(calls_of(reply))
    return len(reply) if isinstance(reply, list) else 0


def _fault_in_answer(case: Case, answer: Any, requests: int) -> str | None:
    asked_again = requests > len(case.replies)
    allowed = [ANSWER] if case.ends == "answered" else [None, ANSWER if case.ends == "either" and asked_again else None]
    if (answer is None or isinstance(answer, str)) and answer in allowed:
        return None
    due = "the text of the model's answer" if case.ends == "answered" else "None, because there was no answer"
    return f"It returned {answer!r:.100}, and should have returned {due}."

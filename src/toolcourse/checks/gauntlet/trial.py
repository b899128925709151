"""Put one loop through one case."""

import copy
import inspect
import json
import threading
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...practice.server import local_openai, mounted
from ..guard import guarded
from ..wording import learners_line
from .case import Case
from .provider import Provider
from .rules import MODEL, Seen, first_fault
from .tools import Bench

SECONDS = 4


@dataclass
class Trial:
    case: Case
    fault: str | None  # None if the loop passed
    messages: list[Any]  # the last history that the loop sent, and the reply that it got
    hung: bool = False
    evidence: dict[str, str] = field(default_factory=dict)  # the line that crashed, the prints, and what was sent


def _takes(loop: Callable[..., Any], keyword: str) -> bool:
    parameters = inspect.signature(loop, annotation_format=Format.FORWARDREF).parameters
    return keyword in parameters or any(one.kind is one.VAR_KEYWORD for one in parameters.values())


def judge(loop: Callable[..., Any], case: Case) -> Trial:
    for keyword in case.keywords:
        if not _takes(loop, keyword):
            return Trial(case, f"The loop takes no `{keyword}` keyword.", case.history)
    bench, keywords = Bench(), dict(case.keywords)
    if "approve" in keywords:
        keywords["approve"] = bench.approver(keywords["approve"])
    provider = Provider(case, bench)

    def drive() -> Any:
        bench.loop_thread = threading.current_thread()
        return loop(client, MODEL, copy.deepcopy(case.history), list(bench.tools), **keywords)

    with mounted(provider) as url, local_openai(url) as client:
        outcome = guarded(drive, SECONDS)
        bench.over.set()
    if isinstance(outcome.error, NotImplementedError) and not provider.requests:
        raise outcome.error

    if outcome.timed_out:
        restart = " Restart the kernel to stop it." if outcome.stuck else ""
        fault: str | None = f"The loop was still going after {SECONDS} seconds.{restart}"
    else:
        fault = first_fault(Seen(case, bench, provider, outcome))
    sent = provider.requests[-1].get("messages") if provider.requests else case.history
    evidence = {
        "Stopped at": learners_line(outcome.error),
        "Your code printed": outcome.printed,
        "The loop was given": "\n".join(map(json.dumps, case.history)) if len(case.history) > 1 else "",
        "The provider sent": provider.sent(),
    }
    messages = [*(sent if isinstance(sent, list) else []), *provider.last_message]
    return Trial(case, fault, messages, outcome.timed_out, {name: text for name, text in evidence.items() if text})

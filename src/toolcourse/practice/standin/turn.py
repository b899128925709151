"""One turn of the stand-in: the calls that the question still needs, or an answer built from the results."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from ...history.reading import calls_of, function_of, text_of
from .arguments import Found, Reader, combinations
from .choice import choose, parts
from .offer import Offer
from .words import Word, name_stems, split

LABEL = "[stand-in]"
LOST = "I am a few rules, not a language model, and know nothing myself. For a real model, run `toolcourse setup`."
MAX_QUESTION = 2000  # characters
MEMORY = 400  # messages
Call = tuple[str, Any]  # a name and its arguments


@dataclass
class Turn:
    reasoning: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)


def take_turn(messages: list[dict[str, Any]], functions: list[dict[str, Any]], forced: bool = False) -> Turn:
    asked_at = max((i for i, message in enumerate(messages) if message["role"] == "user"), default=0)
    text = text_of(messages[asked_at].get("content"))
    if len(text) > MAX_QUESTION:
        return Turn("The question is too long for me.", f"I can't read over {MAX_QUESTION} characters. {LOST}")
    system = " ".join(text_of(m.get("content")) for m in messages if m["role"] in ("system", "developer"))
    offers = [Offer(function, system[:20_000]) for function in functions]
    question = split(text, [term for offer in offers for term in offer.terms])
    earlier, done = _exchanges(messages[:asked_at][-MEMORY:]), _exchanges(messages[asked_at:][-MEMORY:])

    chosen = choose(offers, question, forced)
    if not chosen and earlier and re.match(r"\s*(and|what about|how about|et)\b", text, re.IGNORECASE):
        chosen = [offer for offer in offers if offer.name == earlier[-1][0][0]]
    wanted, gaps, recalled = _plan(chosen, question, done, earlier, forced) if chosen else ([], [], [])
    made = [call for call, _ in done]
    calls = [call for call in [*wanted, *_corrections(done)] if call not in made] or (wanted if forced else [])
    if calls:
        names = ", ".join(dict.fromkeys(name for name, _ in calls))
        return Turn(f"The question's words fit {names}, and I have no result for it yet.", calls=calls)
    if done or recalled:
        # A bad call that a later one put right needs no mention.
        worked = {call[0] for call, result in done if not _error(result)}
        told = [(call, result) for call, result in done if call in wanted or not (_error(result) and call[0] in worked)]
        lines = [_report(call, result) for call, result in told + recalled]
        return Turn("I have the results, so I can answer from them.", "\n".join(lines + gaps))
    why = " ".join(gaps) or (
        "I can't match this question to any tool's description." if offers else "I have no tool to use here."
    )
    return Turn("I can't tell which call would help.", f"{why} {LOST}")


def _plan(
    chosen: list[Offer],
    question: list[Word],
    done: list[tuple[Call, Any]],
    earlier: list[tuple[Call, Any]],
    forced: bool,
) -> tuple[list[Call], list[str], list[tuple[Call, Any]]]:
    """The calls to make, what is missing for the others, and earlier results that already answer."""
    explained = {stem for offer in chosen for stem in offer.weights}
    shares = parts(chosen, question)
    wanted: list[Call] = []
    gaps: list[str] = []
    recalled: list[tuple[Call, Any]] = []
    for offer in chosen:
        found = Reader(offer, question, shares[offer.name], explained).read()
        previous = [(call, result) for call, result in earlier if call[0] == offer.name and isinstance(call[1], dict)]
        if previous and not found and any(word.low in ("it", "its", "that") for word in question) and offer.parameters:
            recalled.append(previous[-1])
            continue
        fallbacks = [_from_results(offer, done), Reader(offer, question, question, explained).read()]
        if previous and found:
            fallbacks.append({name: [value] for name, value in previous[-1][0][1].items()})
        for parameter in (p for p in offer.parameters if p.required and p.name not in found):
            # Wait for another tool whose description promises this value.
            promised = any(parameter.labels & set(other.purpose) for other in chosen if other is not offer)
            sources = fallbacks[:1] if promised else fallbacks
            default = [parameter.schema["default"]] if "default" in parameter.schema else None
            if values := next((source[parameter.name] for source in sources if parameter.name in source), default):
                found[parameter.name] = values
        missing = [p for p in offer.parameters if p.required and p.name not in found]
        if missing and not forced:
            needs = " or ".join(
                f"`{p.name}`" + (f" ({', '.join(map(str, p.enum))})" if p.enum else "") for p in missing
            )
            gaps.append(f"{offer.name} might help, but I can't find its {needs} in the question.")
        else:
            ordered = {p.name: found[p.name] for p in offer.parameters if p.name in found}
            wanted += [(offer.name, arguments) for arguments in combinations(ordered)]
    return wanted, gaps, recalled


def _from_results(offer: Offer, done: list[tuple[Call, Any]]) -> Found:
    """Values from other tools' results, where a field is named like the parameter."""
    found: Found = {}
    for (name, _), result in done:
        for key, value in result.items() if isinstance(result, dict) and name != offer.name else []:
            for parameter in offer.parameters:
                if key == parameter.name or (parameter.labels and parameter.labels <= set(name_stems(key))):
                    values = value if isinstance(value, list) and not parameter.many else [value]
                    found.setdefault(parameter.name, []).extend(values)
    return found


def _corrections(done: list[tuple[Call, Any]]) -> list[Call]:
    """Follow an error's "Did you mean ...?", once for each tool."""
    calls: dict[str, Call] = {}
    for (name, arguments), result in done:
        offered = re.search(r"did you mean ['\"`]?([\w./-]*\w)", _error(result) or "", re.IGNORECASE)
        if offered and isinstance(arguments, dict):
            blamed = [key for key, value in arguments.items() if len(arguments) == 1 or str(value) in str(result)]
            if blamed:
                calls.setdefault(name, (name, arguments | {blamed[0]: offered[1]}))
    return list(calls.values())


def _exchanges(messages: list[dict[str, Any]]) -> list[tuple[Call, Any]]:
    asked: dict[Any, Call] = {}
    pairs = []
    for message in messages:
        for call in calls_of(message):
            asked[call["id"]] = (function_of(call).get("name", ""), _parsed(function_of(call).get("arguments")))
        if message["role"] == "tool" and message["tool_call_id"] in asked:
            pairs.append((asked[message["tool_call_id"]], _parsed(text_of(message["content"]))))
    return pairs


def _parsed(text: Any) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return text


def _error(result: Any) -> str | None:
    return str(result["error"]) if isinstance(result, dict) and result.get("error") else None


def _report(call: Call, result: Any) -> str:
    name, arguments = call
    given = list(arguments.values()) if isinstance(arguments, dict) else []
    subject = f"For {', '.join(map(str, given))[:100]}, {name}" if given else name
    if error := _error(result):
        return f"{subject} gave an error: {error[:500]}"
    fields = result if isinstance(result, dict) and result else {"the result": result}
    facts = ", ".join(f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    return f"{subject} reports {facts[:500]}."

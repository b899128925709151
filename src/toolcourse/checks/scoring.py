"""Score a model's first reply to each question against the calls that count as right."""

import json
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any

import openai
import pydantic

from ..practice.files import first_fault

DATA = Path(__file__).parents[1] / "data"
EXPERIMENTS = ("smollm2", "smollm3")
# One tool's name, and for each argument the values that count as right.
_ExpectedCall = Annotated[dict[str, dict[str, list[Any]]], pydantic.Field(min_length=1, max_length=1)]


class _Question(pydantic.BaseModel):
    question: str = pydantic.Field(min_length=1)
    expected: list[_ExpectedCall] = pydantic.Field(max_length=8)


def load_questions(path: str | Path = DATA / "questions.jsonl") -> list[dict[str, Any]]:
    """Read a question set: one JSON object a line. The default is the course's own, model-labelled set."""
    questions = []
    for number, line in enumerate(Path(path).read_bytes().splitlines(), start=1):
        if not line.strip():
            continue
        try:
            questions.append(json.loads(line.decode("utf-8-sig")))
            _Question.model_validate(questions[-1])
        except (ValueError, RecursionError) as error:
            raise ValueError(
                f"Line {number} of {Path(path).name} is not a question: {first_fault(error)}. Save the "
                'file as UTF-8, with one {"question": "...", "expected": [{"tool": {"argument": ["value"]}}]} a line, '
                "and nothing else: no enclosing list, comments, trailing commas or ``` fences."
            ) from None
    if not questions:
        raise ValueError(f"{Path(path).name} is empty. Put one question on each line.")
    return questions


def load_experiment(name: str = "smollm2") -> dict[str, Any]:
    """Lesson 11's experiment, as recorded on one model: its name, the date, both sets of tools and every reply."""
    if name not in EXPERIMENTS:
        raise ValueError(f"The experiment was not run on {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    experiment: dict[str, Any] = json.loads((DATA / "experiments" / f"{name}.json").read_bytes())
    return experiment


def first_reply(client: openai.OpenAI, model: str, question: str, tools: Any, **options: Any) -> dict[str, Any]:
    """Ask one question and return the model's message. No tool is run."""
    response = client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": question}], tools=tools, **options
    )
    return dict(response.choices[0].message.to_dict())


def score(message: dict, expected: list) -> str:
    calls = [call["function"] for call in message.get("tool_calls") or []]
    if not expected:
        return "needless call" if calls else "right"
    if not calls:
        return "no call"
    # Each expected call is {name: allowed arguments}. Make it a pair.
    wanted = [pair for one in expected for pair in one.items()]
    if sorted(call["name"] for call in calls) != sorted(name for name, _ in wanted):
        return "wrong tools"
    for order in permutations(calls):  # calls may come in any order
        pairs = zip(order, wanted, strict=True)
        if all(call_fits(call, name, allowed) for call, (name, allowed) in pairs):
            return "right"
    return "wrong arguments"


def call_fits(call: dict[str, Any], name: str, allowed: dict[str, list[Any]]) -> bool:
    """Whether a call has this name, and an allowed value for every argument."""
    try:
        return call["name"] == name and _fits(json.loads(call["arguments"] or "{}"), allowed)
    except ValueError, TypeError:
        return False


def _fits(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        # Each field lists its allowed values; "" among them lets the field be left out.
        return (
            isinstance(value, dict)
            and value.keys() <= wanted.keys()
            and all(
                any(_fits(value.get(key, ""), one) for one in (options if isinstance(options, list) else [options]))
                for key, options in wanted.items()
            )
        )
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_fits, value, wanted, strict=True))
    if isinstance(wanted, str) and isinstance(value, str):
        return value.strip().casefold() == wanted.strip().casefold()
    return bool(value == wanted) and isinstance(value, bool) == isinstance(wanted, bool)

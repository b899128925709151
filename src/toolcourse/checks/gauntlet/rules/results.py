"""The rule about what the model is told: each call's own result, and never a success that didn't happen."""

import json
import re
from typing import Any

from ....history.reading import function_of
from ..case import Due
from .requests import stored_arguments
from .seen import Seen

MAX_RESULT = 200_000  # characters
# The course writes {"error": ...}. These other ways of saying it are accepted too.
FAILURE = (
    r"error|fail|denied|declin|refus|reject|invalid|unknown|cancel|timed? ?out|too (long|slow)|missing|requir|false"
    r"|unable|unavailable|cannot|\bnot?\b|n't"
)
EMPTY_FIELD = r'"\w+": ?(null|""|\[\])|"(is_)?error": ?false'


def tells_the_model_what_happened(seen: Seen) -> str | None:
    answered, case = seen.answered_calls, seen.case
    if case.endless:
        return None
    if case.ends != "answered":  # no call was to run, so any that went back has failed
        dues = [Due(str(function_of(call).get("name")), None, "failure") for call, _ in answered]
    elif len(answered) != len(case.due):
        return (
            f"The model made {len(case.due)} call(s), and the last request holds {len(answered)}. "
            "Each goes back once, with a result that tells the model what became of it."
        )
    else:
        dues = case.due
    for number, ((call, text), due) in enumerate(zip(answered, dues, strict=True), start=1):
        if fault := _fault_in_call(seen, call, due) or _fault_in_result(text, due):
            return f"Call {number}, to {due.tool}: {fault}"
    return None


def _fault_in_call(seen: Seen, call: dict[str, Any], due: Due) -> str | None:
    name, arguments = function_of(call).get("name"), stored_arguments(call)
    if name != due.tool:
        return f"it went back under the name {name!r}."
    same = seen.bench.with_defaults(name, arguments) == seen.bench.with_defaults(name, due.arguments)
    if due.arguments is not None and not same:
        return f"it went back with the arguments {arguments}, and the model had sent {due.arguments}."
    return None


def _fault_in_result(text: str, due: Due) -> str | None:
    told = f"The model was told: {text[:150]}{'…' if len(text) > 150 else ''}"
    if len(text) > MAX_RESULT:
        return f"its result has {len(text):,} characters. The gauntlet allows {MAX_RESULT:,}."
    if due.result == "failure" and not re.search(FAILURE, re.sub(EMPTY_FIELD, "", text), re.I):
        what = "was not run" if due.arguments is None else "failed"
        return f'it {what}, and its result doesn\'t say so. Send {{"error": ...}}. {told}'
    if (due.result == "json" or text.startswith("{'")) and not _is_json(text):
        return f"its result is not JSON, which has double quotes and no NaN. Or was it cut, short as it is? {told}"
    if text.startswith('"{\\"'):
        return f"its result went through json.dumps twice. {told}"
    for pattern in due.says:
        if not re.search(pattern, text, re.I):
            return f"its result doesn't mention {' or '.join(map(repr, pattern.split('|')[:3]))}. {told}"
    if due.never_says and (found := re.search(due.never_says, text, re.I)):
        return f"its result says {found[0]!r}, which would mislead the model. {told}"
    return None


def _is_json(text: str) -> bool:
    try:
        json.dumps(json.loads(text), allow_nan=False)
    except ValueError:
        return False
    return True

"""A history prepared for display: calls paired with results, problems placed, and each message as HTML."""

from collections import defaultdict
from typing import Any

from ..history import Problem, diagnose
from ..history.pairing import turns_of
from ..history.reading import calls_of, function_of, read_request, text_of
from ..history.shapes import Entry
from .markup import box, code, esc, folded, prose, table

MAX_CALLS_SHOWN = 8
MAX_TRANSCRIPT = 60  # messages


class Conversation:
    def __init__(self, source: Any, provider: str | None = None) -> None:
        request = read_request(source)
        self.tools = request.get("tools") or []
        self.tools_known = request.get("tools") is not None  # a history alone doesn't say what was offered
        self.messages = [m if isinstance(m, dict) else {"content": repr(m)} for m in request["messages"]]
        turns = list(turns_of(Entry(index, message) for index, message in enumerate(self.messages)))
        self.calls: dict[int, list[tuple[int, dict[str, Any]]]] = {}  # by message: each call, with its number
        self.answers: dict[int, tuple[int, dict[str, Any]]] = {}  # by result: the call it answers
        total = 0
        for turn in turns:
            self.calls[turn.head.at] = list(enumerate(calls_of(turn.head.message), start=total))
            total += len(self.calls[turn.head.at])
            by_id = {str(call.get("id")): (number, call) for number, call in reversed(self.calls[turn.head.at])}
            self.answers |= {result.at: by_id[call_id] for call_id, result in turn.answers.items()}
        self.waiting: list[int] = []  # calls at the end that have no result yet
        self.problems: dict[int | None, list[Problem]] = defaultdict(list)
        for problem in diagnose(request, provider) if self.messages else []:
            if (problem.rule, problem.index) != ("unanswered_call", turns[-1].head.at):  # unfinished, not broken
                self.problems[problem.index].append(problem)
        if not any(index is not None and index >= turns[-1].head.at for index in self.problems):
            last_calls = self.calls[turns[-1].head.at]
            self.waiting = [last_calls[position][0] for position in turns[-1].waiting.values()]

    def body(self, index: int, brief: bool = False) -> str:
        """What a message says. Brief is a line or two, for messages other than the current one."""
        message = self.messages[index]
        text = text_of(message.get("content"))
        said = esc(text, 70) if brief else folded(text)
        lines = []
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            thought = esc(reasoning, 40) if brief else folded(str(reasoning))
            lines.append(box("reasoning", f"<i><b>Reasoning:</b> {thought}</i>"))
        if message.get("role") == "tool":
            number = self.answers[index][0] if index in self.answers else None
            lines.append(f"{mark(number)} {code(message.get('tool_call_id'), 40)} {said}")
        elif text:
            lines.append(said)
        calls = self.calls.get(index, [])
        for number, call in calls[:MAX_CALLS_SHOWN]:
            function = function_of(call)
            arguments = code(function.get("arguments"), 50 if brief else 500)
            lines.append(
                f"<div>{mark(number)} {code(call.get('id'), 40)} <b>{esc(function.get('name'), 64)}</b> {arguments}</div>"
            )
        if len(calls) > MAX_CALLS_SHOWN:
            lines.append(f"<div>and {len(calls) - MAX_CALLS_SHOWN} more calls</div>")
        return ("".join(lines) or "<i>(empty)</i>") + self.flags(index)

    def flags(self, index: int | None) -> str:
        return "".join(box("bad", f"<b>Problem:</b> {prose(p.message, 600)}") for p in self.problems.get(index, [])[:3])

    def card(self, index: int, current: bool = False) -> str:
        role = f'<span class="tc-soft">{index}</span> <b>{esc(self.messages[index].get("role"), 20)}</b> '
        return box("message now" if current else "message", role + self.body(index, brief=not current))

    def transcript(self) -> str:
        shown = sorted({*range(min(len(self.messages), MAX_TRANSCRIPT)), *[i for i in self.problems if i][:10]})
        rows = [(str(i), f"<b>{esc(self.messages[i].get('role'), 20)}</b>", self.body(i)) for i in shown]
        if left_out := len(self.messages) - len(shown):
            rows.append(("", "", f"and {left_out:,} more messages"))
        return self.flags(None) + table(("#", "Role", "Message"), rows)


def is_error(result: Any) -> bool:
    """Whether a result has the form that the lessons give to a refusal or a failure."""
    return "".join(text_of(result)[:40].split()).startswith('{"error"')


def mark(number: int | None) -> str:
    """The letter that a call and its result share: A to Z, then A2 and so on."""
    if number is None:
        return '<b class="tc-mark">?</b>'
    lap, letter = divmod(number, 26)
    return f'<b class="tc-mark tc-mark-{number % 4}">{chr(65 + letter)}{lap + 1 if lap else ""}</b>'

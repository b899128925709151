"""Put the fragments of a streamed reply back together."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

# Fields that arrive a piece at a time. Any other field arrives whole, perhaps more than once.
IN_PIECES = {"content", "refusal", "reasoning", "reasoning_content", "text", "summary", "thinking"}
PART_IN_PIECES = {"text", "summary", "thinking", "signature"}  # a part of a list that has one of these


@dataclass
class Draft:
    """The fragments that seem to make one call."""

    index: int | None
    name: str = ""
    pieces: list[str] = field(default_factory=list)  # of the arguments
    others: list[dict[str, Any]] = field(default_factory=list)  # the id, and any fields of the provider's own

    @property
    def arguments(self) -> str:
        text = _joined_text(self.pieces)
        # Some servers open with "{}" as a placeholder, and then send the real arguments.
        return text[2:] if text.startswith("{}") and text[2:].strip() else text

    def is_whole(self) -> bool:
        if not self.pieces or not self.pieces[-1].rstrip().endswith("}"):
            return False
        try:
            return isinstance(json.loads(self.arguments), dict)
        except ValueError, RecursionError:
            return False


class Assembler:
    """Takes each chunk's `choices[0]`, and gives the choice that an unstreamed request would have got."""

    def __init__(self) -> None:
        self.ending: dict[str, Any] = {}
        self.fields: dict[str, list[Any]] = defaultdict(list)
        self.drafts: list[Draft] = []
        self.newest: dict[tuple[Any, Any], Draft] = {}  # by index and id, where None stands for any

    def add(self, choice: dict[str, Any]) -> None:
        for key, value in (choice.get("delta") or {}).items():
            if key == "tool_calls":
                for fragment in value or []:
                    self._add_fragment(fragment)
            elif value is not None:
                self.fields[key].append(value)
        for key in ("finish_reason", "native_finish_reason", "error"):
            if choice.get(key) and self.ending.get(key) != "length":  # a closing "stop" doesn't undo a cut
                self.ending[key] = choice[key]

    def _add_fragment(self, fragment: dict[str, Any]) -> None:
        """A fragment continues the newest call that has its index and its id, as far as it has them."""
        index, call_id = fragment.get("index"), fragment.get("id") or None
        function = fragment.get("function") or {}
        name, piece = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(piece, str):  # the arguments came as an object
            piece = json.dumps(piece)

        draft = self.newest.get((index, call_id))
        if draft is None or _starts_another(draft, name, piece, has_id=bool(call_id)):
            draft = Draft(index)
            self.drafts.append(draft)
        for key in ((index, call_id), (index, None), (None, call_id), (None, None)):
            self.newest[key] = draft

        draft.name = draft.name or name
        if piece:
            draft.pieces.append(piece)
        if others := fragment.keys() - {"index", "function"}:
            draft.others.append({key: value for key, value in fragment.items() if key in others})

    def finish(self) -> dict[str, Any]:
        calls = [
            _combined(draft.others) | {"function": {"name": draft.name, "arguments": draft.arguments}}
            for draft in sorted(_rejoined(self.drafts), key=lambda draft: draft.index or 0)
        ]
        message = {key: _joined(key, values) for key, values in self.fields.items()}
        return self.ending | {"message": message | {"tool_calls": calls}}


def _starts_another(draft: Draft, name: str, piece: str, has_id: bool) -> bool:
    """When two calls share an index and an id, the second shows by its name, or by a second JSON object."""
    if not name or not draft.name:
        return False
    if name != draft.name:
        return True
    starts_afresh = piece.startswith("{") or not (piece or has_id)
    return starts_afresh and draft.is_whole() and draft.arguments != "{}"


def _rejoined(drafts: list[Draft]) -> list[Draft]:
    """Some servers give every fragment a new id, which splits one call into many drafts."""
    calls: list[Draft] = []
    newest: dict[int | None, Draft] = {}
    for draft in drafts:
        before = newest.get(draft.index)
        if before is None and calls and not draft.name:  # the index changed as well
            before = calls[-1]
        if before and _is_rest_of(before, draft):
            before.name = before.name or draft.name
            before.pieces += draft.pieces
            before.others += draft.others
        else:
            calls.append(draft)
            newest[draft.index] = draft
    return calls


def _is_rest_of(before: Draft, draft: Draft) -> bool:
    if not draft.name or not before.name:  # every call has a name
        return True
    if draft.name != before.name:
        return False
    if before.is_whole():  # only the placeholder can have more to come
        return before.arguments == "{}" and bool(draft.pieces) and not draft.is_whole()
    return True


def _combined(pieces: list[dict[str, Any]]) -> dict[str, Any]:
    """One dict from the dicts that it arrived in."""
    values: dict[str, list[Any]] = defaultdict(list)
    for piece in pieces:
        for key, value in piece.items():
            if value is not None:
                values[key].append(value)
    return {key: _joined(key, values[key]) for key in values}


def _joined(key: str, values: list[Any]) -> Any:
    if any(isinstance(value, list) for value in values):
        return _joined_parts(values)
    if all(isinstance(value, dict) for value in values):
        return {name: inner for value in values for name, inner in value.items()}
    if key in IN_PIECES and all(isinstance(value, str) for value in values):
        return _joined_text(values)
    return next((value for value in values if value), values[0])


def _joined_text(pieces: list[str]) -> str:
    # The round trip through UTF-16 mends an emoji that was split between two pieces.
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _joined_parts(values: list[Any]) -> list[Any]:
    """A list such as `reasoning_details`, in which the pieces of one part follow each other."""
    groups: list[list[Any]] = []
    for value in filter(None, values):
        for part in value if isinstance(value, list) else [{"type": "text", "text": value}]:
            if groups and _continues(groups[-1][-1], part):
                groups[-1].append(part)
            else:
                groups.append([part])
    return [_combined(group) if len(group) > 1 else group[0] for group in groups]


def _continues(last: Any, part: Any) -> bool:
    if not isinstance(last, dict) or not isinstance(part, dict) or last.get("signature"):  # a signature ends a part
        return False
    same_part = last.get("type") == part.get("type") and last.get("index") == part.get("index")
    return same_part and bool(part.keys() & PART_IN_PIECES)

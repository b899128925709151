"""What the stand-in understands of a tool: the words that call for it, and the look of each parameter."""

import re
from dataclasses import dataclass
from typing import Any

from .words import name_stems, split, stems

_EXAMPLES = re.compile(
    r"(?:\be\.g\.|for example|such as|\blike\b|par exemple|例如|比如)(.*?)(?:[.;。)](?:\s|$)|$)", re.I
)
_WARNING = re.compile(r"\b(?:do not|don't|never|not for)\b[^.]*", re.I)
_FREE_TEXT = set(stems("text task title query message note item content topic todo description tâche texte"))


@dataclass
class Parameter:
    name: str
    schema: dict[str, Any]
    required: bool

    def __post_init__(self) -> None:
        options = self.schema.get("anyOf") or []
        self.schema = next((o for o in options if isinstance(o, dict) and o.get("type") != "null"), {}) | self.schema
        kind = self.schema.get("type") or "string"
        self.many = kind == "array"
        inner = self.schema.get("items") if self.many else self.schema
        self.schema = inner if isinstance(inner, dict) else {}
        kind = self.schema.get("type") or "string"
        self.kind: str = kind[0] if isinstance(kind, list) else kind
        self.enum: list[Any] = self.schema.get("enum") or []
        self.about = str(self.schema.get("description") or "")
        listed = [word.text for part in _EXAMPLES.findall(self.about) for word in split(part) if not word.small]
        self.examples = [*listed, *map(str, self.schema.get("examples") or [])]
        self.labels = set(name_stems(self.name))
        self.free_text = bool(self.labels & _FREE_TEXT) and not self.name.endswith("id") and not self.shape

    @property
    def shape(self) -> str | None:
        """A regular expression for values that can be told by their look."""
        hints = f"{self.name} {self.about} {self.schema.get('format', '')}".lower()
        if re.search(r"\w/\w", " ".join(self.examples)) or "owner/" in hints:
            return r"[\w.-]+/[\w./-]+"
        if self.examples and all(re.fullmatch("[A-Z]{3}", example) for example in self.examples):
            return "[A-Za-z]{3}"
        looks = {r"yyyy|\bdate\b": r"\d{4}-\d\d-\d\d(T[\d:]+)?", "hh:mm": r"\d\d?:\d\d", "e-?mail": r"\S+@\S+"}
        return next((look for hint, look in looks.items() if re.search(hint, hints)), None)


class Offer:
    def __init__(self, function: dict[str, Any], system_prompt: str) -> None:
        self.name: str = function["name"]
        schema = function.get("parameters") or {}
        self.parameters = [
            Parameter(name, _resolved(about, schema), name in (schema.get("required") or []))
            for name, about in (schema.get("properties") or {}).items()
        ]
        rules = [line for line in re.split(r"(?<=[.!])\s|\n", system_prompt) if self.name in line]
        purpose = " ".join([str(function.get("description") or ""), *rules]).replace(self.name, "")
        self.purpose = stems(_WARNING.sub("", _EXAMPLES.sub(" ", purpose))) | dict.fromkeys(name_stems(self.name), 1.5)
        self.weights: dict[str, float] = {}
        for parameter in self.parameters:
            told = f"{parameter.name} {_EXAMPLES.sub(' ', parameter.about)} {' '.join(map(str, parameter.enum))}"
            self.weights |= dict.fromkeys(stems(told), 0.5)
        self.weights |= self.purpose
        source, target = self._named("from|source|origin"), self._named("to|target|dest|destination")
        self.route = (source, target) if source and target else None
        self.terms = [*self.weights, *(str(term) for p in self.parameters for term in [*p.enum, *p.examples])]

    def _named(self, names: str) -> Parameter | None:
        pattern = rf"(^|_)({names})($|_|[A-Z])"
        return next((p for p in self.parameters if p.kind == "string" and re.search(pattern, p.name)), None)


def _resolved(about: Any, schema: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(about, dict):
        return {}
    return {**schema.get("$defs", {}).get(str(about.get("$ref")).removeprefix("#/$defs/"), {}), **about}

"""What the stand-in understands of a parameter: how its values look, and which words point at it."""

import re
from typing import Any

from .english import ASKING, FILLERS, QUESTION_FILLERS
from .words import split, split_name

EXAMPLES = re.compile(r"(?:\be\.g\.?|for example|for instance|such as|\blike\b)(.*?)(?:[.;)](?:\s|$)|$)", re.IGNORECASE)
# The first pattern that fits a string's name gives its look. Failing that, the first that fits its description.
_LOOKS = {
    "date": (r"\b(date|day)$", r"yyyy-mm-dd"),
    "time": (r"\btime$", r"hh:mm"),
    "email": (r"\be?mail( address)?$", r"e-?mail address"),
    "url": (r"\burl$", r"^(the |a )?(full )?url\b"),
    "file": (r"\b(path|file|file ?name)$", r"\bpath\b"),
    "owner/name": (r"^repo(sitory)?$", r"\w>?/<?\w"),
    "sum": (r"\bexpression$", r"\bexpression\b"),
    "id": (r"\b(id|number|sku|isbn)$", r"\b(id|number)\b"),
    "code": (r"\b(code|ticker|symbol)$", r"\b(iso|iata|ticker)\b|(currency|letter|airport|country|language) code"),
    "text": (r"\b(text|task|title|query|message|note|item|content|topic|todo|body|subject|reason)$", r"\bfree text\b"),
}
_DIRECTIONS = {"from": {"from", "source", "origin", "start"}, "to": {"to", "target", "destination", "end", "recipient"}}


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


class Parameter:
    def __init__(self, name: str, whole_schema: dict[str, Any]) -> None:
        self.name = name
        self.required = name in as_list(whole_schema.get("required"))
        outer = _resolved(whole_schema["properties"][name], whole_schema)
        self.many = outer["type"] == "array"
        self.schema = _resolved(outer.get("items"), whole_schema) if self.many else outer
        self.default = [outer["default"]] if "default" in outer else []
        self.options = [option for option in as_list(self.schema.get("enum")) if option is not None]

        about = str(outer.get("description") or "")[:1000]
        shown = [
            word.text for part in EXAMPLES.findall(about) for word in split(part) if word.low not in QUESTION_FILLERS
        ]
        self.examples = [*shown, *map(str, as_list(self.schema.get("examples")))]
        name_words = split_name(name)
        self.labels = {word.stem for word in name_words if word.low not in FILLERS | ASKING | {"name"}}
        self.hints = {word.stem for word in split(EXAMPLES.sub(" ", about)) if word.low not in QUESTION_FILLERS}
        self.hints.discard("")  # the stem of every word in quotes
        lows = [word.low for word in name_words]
        self.direction = next((way for way, names in _DIRECTIONS.items() if names & set(lows)), None)
        self.look = self._look(" ".join(lows), f"{about} {self.schema.get('format', '')}".lower())
        self.is_id = self.look == "id" or lows[-1:] == ["id"]
        self.takes_a_quote = self.look == "text" or (self.look == "file" and self.required)
        # With examples such as 'numpy', a name is one word. With 'Lisbon', it starts with a capital.
        self.one_word = bool(self.examples) and all(one.islower() and " " not in one for one in self.examples)
        self.proper = bool(self.examples) and all(one[:1].isupper() for one in self.examples)

    def _look(self, name: str, about: str) -> str:
        if self.options:
            return "option"
        if self.schema["type"] != "string":
            return str(self.schema["type"])
        if self.examples and all(re.fullmatch("[A-Z]{2,5}", example) for example in self.examples):
            return "code"
        by_name = [look for look, (pattern, _) in _LOOKS.items() if re.search(pattern, name)]
        by_description = [look for look, (_, pattern) in _LOOKS.items() if re.search(pattern, about)]
        return [*by_name, *by_description, "name"][0]

    def wanted(self) -> str:
        """The parameter, as a reason names it."""
        forms = {"date": "YYYY-MM-DD", "time": "HH:MM", "owner/name": "owner/name", "code": "a code in capitals"}
        forms |= dict.fromkeys(["text", "file"], "best in quotes") | {"boolean": '"to true" or "to false"'}
        forms["name"] = "one word, best in quotes" if self.one_word else "best in quotes"
        form = ", ".join(map(str, self.options[:12])) or forms.get(self.look)
        return f"`{self.name}` ({form})" if form else f"`{self.name}`"


def _resolved(schema: Any, whole_schema: dict[str, Any]) -> dict[str, Any]:
    """A schema without `$ref` or the choice of null, and with one `type`."""
    schema = as_dict(schema)
    choices = [as_dict(choice) for choice in as_list(schema.get("anyOf"))]
    schema = next((choice for choice in choices if choice.get("type") != "null"), {}) | schema
    definition = as_dict(whole_schema.get("$defs")).get(str(schema.get("$ref")).removeprefix("#/$defs/"))
    schema = as_dict(definition) | schema
    types = as_list(schema.get("type")) or [schema.get("type") or "string"]
    return schema | {"type": next((kind for kind in types if kind != "null"), "null")}

"""What the stand-in understands of a tool: the words that call for it, and whether it changes something."""

import re
from itertools import pairwise, takewhile
from typing import Any

from .english import ACTING, ARTICLES, GRAMMAR, JOINERS, NEWEST, PREPOSITIONS, QUESTION_FILLERS, READING
from .parameter import EXAMPLES, Parameter, as_dict
from .words import Word, at, sense, split, split_name, stem

MAX_DESCRIPTION = 4000  # characters; the rest is not read
# How much a word of the question speaks for a tool. A call needs a total of ENOUGH.
IN_NAME, ENOUGH, WEAK = 2.0, 1.0, 0.5
_WARNING = re.compile(r"\b(?:do not|don't|does not|doesn't|never|not for)\b[^.]*", re.IGNORECASE)
_USAGE = re.compile(r"(?i)\breturns?\b|\b(use|call) (it|this( tool)?)( only)? (when|for)|\bask(s|ed)\b|\bquestions?\b")
_FILLERS_THAT_TELL = NEWEST | ACTING | {"need", "search", "plus"}  # not needed in a question, yet they tell tools apart
_READING, _ACTING = {stem(verb) for verb in READING}, {stem(verb) for verb in ACTING}


class Offer:
    def __init__(self, function: dict[str, Any], system_prompt: str) -> None:
        self.name = str(function.get("name"))
        schema = as_dict(function.get("parameters"))
        self.parameters = [Parameter(name, schema) for name in as_dict(schema.get("properties"))]
        self.name_words = split_name(self.name)

        description = str(function.get("description") or "")[:MAX_DESCRIPTION]
        rules = [
            line.replace(self.name, "") for line in re.split(r"(?<=[.!])\s|\n", system_prompt) if self.name in line
        ]
        purpose = _USAGE.sub("", _WARNING.sub("", " ".join([description, *rules])))
        told = split(description)
        takes_numbers = all(p.look in ("number", "integer") and not p.is_id for p in self.parameters)
        self.computes = takes_numbers and bool(re.search(r"\btwo (numbers|integers)\b", description))  # "Add two ..."
        self.verbs = {} if self.computes else _action_verbs(self.name_words, told)
        self.acts = bool(self.verbs)
        has_a_reading_verb = any(word.stem in _READING | {"return"} for word in [*self.name_words, *told[:5]])
        self.says_it_reads = self.computes or has_a_reading_verb or at(told, 0).low in NEWEST | {"current"}
        self.opening = list(takewhile(lambda word: word.low not in PREPOSITIONS | {"which", ":", "."}, told))
        # What it tells of in the plural, as in "the dependencies".
        self.collections = {sense(b.stem) for a, b in pairwise(told) if a.low in ("the", "'s") and b.low.endswith("s")}
        self.mentions = _mentions(purpose) - {word.stem for word in self.name_words}
        self.spellings = {word.low for word in [*self.name_words, *split(purpose)]}

        self.weights = {word.stem: WEAK for word in split(purpose) if _says_something(word)}
        for word in split(EXAMPLES.sub(" ", purpose)):
            if _says_something(word) and not word.capitalised:  # a proper noun, such as Python, says less
                self.weights[word.stem] = ENOUGH
        for parameter in self.parameters:
            self.weights |= dict.fromkeys(parameter.labels & set(self.weights) if parameter.required else [], IN_NAME)
        self.weights |= {word.stem: IN_NAME for word in self.name_words if _says_something(word)}
        self.senses = {
            sense(known): min(weight, ENOUGH) for known, weight in sorted(self.weights.items(), key=lambda p: p[1])
        }

    def weight(self, word: Word) -> float:
        if not _says_something(word):  # such as "people": it counts a little, and only as the description spells it
            return WEAK if word.low in self.spellings - GRAMMAR and word.low.isalpha() else 0
        return max(self.weights.get(word.stem, 0), self.senses.get(sense(word.stem), 0))

    def knows(self, word: Word) -> bool:
        """Whether the word is part of the tool's definition."""
        return bool(self.weight(word)) or any(word.stem in p.labels | p.hints for p in self.parameters)

    def promises(self, parameter: Parameter, user: Offer) -> bool:
        """Whether this tool's result may fill another tool's parameter. Nothing is changed on such a guess."""
        is_named = bool(parameter.labels) and parameter.labels <= set(self.weights)
        takes_it_too = any(own.labels == parameter.labels for own in self.parameters)
        return is_named and not (takes_it_too or user.acts or self.acts)

    def makes(self, noun: Word) -> bool:
        """Whether the action results in this: "a refund", "a booking", or "a meeting" for book_meeting."""
        is_booked = "book" in self.verbs and noun.stem == at(self.name_words, 1).stem
        return is_booked or (sense(noun.stem) in self.verbs and not noun.low.endswith("ed"))

    def is_ordered_by(self, word: Word) -> bool:
        """Whether the word is the tool's verb in its plain form: "refund", but not "refunded"."""
        is_plain = word.low in ACTING or word.low in self.spellings
        return is_plain and not word.low.endswith(("ed", "ing")) and sense(word.stem) in self.verbs


def _says_something(word: Word) -> bool:
    return word.low in _FILLERS_THAT_TELL or (word.low[:1].isalpha() and word.low not in QUESTION_FILLERS)


def _action_verbs(name: list[Word], description: list[Word]) -> dict[str, str]:
    """The verbs that order this tool's action, each under its sense. None if it shows no sign of being one."""
    first, lead, second = at(name, 0), at(description, 0), at(description, 1)
    if first.stem in _READING or (lead.stem in _READING | {"return"} and first.low not in ACTING):
        return {}
    # The verb need not be a known one: "Archive a ticket", or "Archives tickets" for archive_ticket.
    starts_with_verb = lead.stem in _ACTING or second.low in ARTICLES or lead.low == first.low + "s"
    verbs = [lead] if starts_with_verb and lead.stem != "return" else []
    named = [word for word in name if word.low in ACTING]
    if verbs and not named and all(word.stem != first.stem for word in description):
        named = [first]  # empty_cart, described as "Remove everything from the cart"
    return {sense(verb.stem): re.sub("(?<!s)s$", "", verb.low) for verb in verbs + named[:1]}


def _mentions(purpose: str) -> set[str]:
    """Words of a description that may be sample values: in brackets, after "such as", or alone as in "of httpx."."""
    asides = " ".join([*EXAMPLES.findall(purpose), *re.findall(r"\(([^()]*)\)", purpose)])
    words = split(purpose)
    alone = [
        word
        for index, word in enumerate(words)
        if at(words, index - 1).low in PREPOSITIONS | JOINERS | {":"} or at(words, index + 1).low == "'s"
        if at(words, index - 1).low not in ARTICLES
    ]
    return {word.stem for word in [*split(asides), *alone] if not word.common}

"""Decide which calls a question asks for. Every clause must be accounted for, or there is no call at all."""

from contextlib import suppress

from .arguments import Lost
from .choice import choose
from .clauses import clauses, is_remark, without_courtesy
from .english import CONDITIONS, JOINERS
from .reading import Question, Reading, read
from .values import literal_spots
from .words import Word, split

MAX_CHARACTERS = 2000
MAX_WORDS = 100  # punctuation included
MAX_CUTS = 6  # places at which to try cutting a clause in two


def plan(question: Question, earlier: list[Reading]) -> list[Reading]:
    """`earlier` holds the calls of the question before, which "it" or "what about ..." may refer to."""
    if len(question.text) > MAX_CHARACTERS or len(split(question.text)) > MAX_WORDS:
        raise Lost(f"I can't read a question of over {MAX_WORDS} words or {MAX_CHARACTERS} characters. Shorten it.")
    if not question.offers:
        raise Lost("I have no tool to use here.")
    parts = clauses(question.text, question.offers)
    try:
        return _read_each(parts, question, earlier)
    except Lost:
        # "Look up flask. What is its version?" is one request, though neither half would do alone.
        remarks = [is_remark(part, question.text) for part in parts]
        if len(parts) > 1 and not remarks[-1] and not (any(remarks) and "of" in [word.low for word in parts[-1]]):
            with suppress(Lost):
                whole = choose([word for part in parts for word in part], question, [], same_question=False)
                if len(whole) == len(whole[0].arguments) == 1 and not whole[0].offer.acts:
                    return whole
        raise


def _read_each(parts: list[list[Word]], question: Question, earlier: list[Reading]) -> list[Reading]:
    background: list[Word] = []
    readings: list[Reading] = []
    for clause in parts:
        if not is_remark(clause, question.text):
            latest = readings or ([] if background else earlier)
            readings += _read_clause(clause, question, latest, same_question=bool(readings))
        elif not (readings or any(word.low in CONDITIONS or word.quoted or word.text[0].isdigit() for word in clause)):
            background += clause  # it comes first, sets no condition and gives no figure
        else:
            raise Lost(f'I can\'t tell what "{question.quote(clause)}" changes about the request. Leave it out.')
    if not readings:
        raise Lost("I can't find a request in this message. Ask a whole question.")
    adds_to_it = any(word.low in ("too", "also") for word in split(question.text))
    if background and (adds_to_it or any(_may_matter(background, reading) for reading in readings)):
        raise Lost(f'I can\'t tell whether "{question.quote(background)}" is part of the request. Leave it out.')
    return readings


def best_guess(question: Question) -> Reading:
    """The call to make when `tool_choice` demands one, however badly it fits."""
    parts = clauses(question.text[:MAX_CHARACTERS], question.offers)
    words = [word for clause in parts for word in clause][:MAX_WORDS]
    readings = [read(offer, words, question) if words else Reading(offer) for offer in question.offers]
    return max(readings, key=lambda reading: (reading.score, -len(reading.missing)))


def _read_clause(words: list[Word], question: Question, latest: list[Reading], same_question: bool) -> list[Reading]:
    """Read it whole. Failing that, as two requests, such as "flask's version and the weather in Rome"."""
    try:
        return choose(words, question, latest, same_question)
    except Lost:
        cues = [index for index, word in enumerate(words) if any(offer.weight(word) for offer in question.offers)]
        cuts = [index for index, word in enumerate(words[: max(cues, default=0)]) if word.low in JOINERS - {"or"}]
        for cut in cuts[:MAX_CUTS]:
            left, right = without_courtesy(words[:cut]), without_courtesy(words[cut + 1 :])
            try:
                first = choose(left, question, latest, same_question) if left and right else []
            except Lost:
                continue
            # In "refund order 7 and order 8 today", the verb covers the second half too.
            if first and not first[-1].offer.acts:
                return first + _read_clause(right, question, first, same_question=True)
        raise


def _may_matter(background: list[Word], reading: Reading) -> bool:
    """Whether a remark could hold an argument, or a reason not to act."""
    empty = [p for p in reading.offer.parameters if p.name not in reading.arguments[0] and not p.required]
    return (
        reading.offer.acts or bool(literal_spots(reading.offer, background)) or any(p.look != "option" for p in empty)
    )

"""Reasons not to call a tool although every word of the clause has a place. Each raises `Lost`."""

import re

from .arguments import Lost, Placed
from .english import ACTING, ASKING, AUXILIARIES, DETERMINERS, NEWEST, PREPOSITIONS, QUESTION_FILLERS, QUESTION_WORDS
from .offer import ENOUGH, IN_NAME, Offer
from .parameter import Parameter
from .values import Spot
from .words import Word, at, listed, sense


def require_an_order(offer: Offer, words: list[Word], text: str) -> None:
    """A tool that changes something is called only when the clause starts with its verb."""
    if words[0].low in ("a", "an"):  # what is left of "I want a refund" or "Make a booking"
        is_order = offer.makes(at(words, 1))
    else:
        is_order = offer.is_ordered_by(words[0]) and at(words, 1).low not in ("for", "of")
    # To want a thing is to ask for it to be booked, but not for it to be refunded or deleted.
    is_wanted = "book" in offer.verbs and re.search(r"\b(I|we)( need| want|.d like) $", text[: words[0].start], re.I)
    verb = list(offer.verbs.values())[-1].capitalize()
    if not (is_order or is_wanted):
        step = f'If you want that change, start with a verb such as "{verb}".'
        if words[0].low in AUXILIARIES | QUESTION_WORDS | ASKING:
            step = "To look something up, use the words of a tool that only reads."
        raise Lost(
            f"I take {offer.name} to change something, and I don't read this as an order. {step} "
            f'If {offer.name} only reads, start its name with "get".'
        )
    if not offer.parameters and not {word.low for word in offer.name_words[1:]} <= {word.low for word in words}:
        raise Lost(f"{offer.name} seems to change something. To run it, use every word of its name.")


def require_a_look_up(offer: Offer, placed: Placed, words: list[Word], offers: list[Offer]) -> None:
    """A tool that only reads does not carry out an order, and does not explain."""
    first = words[0]
    is_action = first.low in ACTING or any(other.is_ordered_by(first) for other in offers)
    is_foreign = first.low not in offer.spellings
    has_object = at(words, 1).low in DETERMINERS
    # "Star the repository" makes a verb of one of the tool's nouns.
    is_verbed = offer.weight(first) == IN_NAME and is_foreign and (has_object or any(s.first == 1 for s, _ in placed))
    if is_verbed or (is_action and (is_foreign or (has_object and not offer.computes))):
        raise Lost(f'You ask me to "{first.text}" something, and {offer.name} seems only to read. Ask a question.')
    if not offer.says_it_reads:
        _require_its_first_word(offer, words)
    if first.low == "how" and at(words, 1).low in ("to", "do", "does", "can", "should"):
        raise Lost("You ask how something is done, and I can't explain anything. Ask for a fact that a tool gives.")
    what_is = first.low == "what" and at(words, 1).low in ("is", "are", "'s")
    narrowing = PREPOSITIONS | NEWEST | {"the", "'s", "current"}
    is_particular = at(words, 2).low not in ("a", "an") and narrowing & {word.low for word in words[2:]}
    if what_is and not is_particular and any(parameter.look == "name" for _, parameter in placed):
        raise Lost("I can't tell which fact you want, or explain what something is. Ask for one fact about it.")


def _require_its_first_word(offer: Offer, words: list[Word]) -> None:
    """That word may be an unknown verb. Neither "Show invoice 5" nor "Is it approved?" may run approve_invoice."""
    first = at(offer.name_words, 0)
    uses = [index for index, word in enumerate(words) if sense(word.stem) == sense(first.stem)]
    if any(words[i].low.endswith("ed") or at(words, i - 1).low in ("i", "you", "we") for i in uses):
        raise Lost(f"{offer.name} may change something. To run it, start with its verb.")
    if not uses and len(offer.name_words) > 1 and not first.common:
        raise Lost(f'{offer.name} may change something. Use its word "{first.text}", or start its name with "get".')


def require_fitting_values(offer: Offer, placed: Placed, words: list[Word]) -> None:
    for spot, parameter in placed:
        value, low, high = spot.fits[parameter], parameter.schema.get("minimum"), parameter.schema.get("maximum")
        if parameter.look in ("number", "integer"):
            if (isinstance(low, int | float) and value < low) or (isinstance(high, int | float) and value > high):
                raise Lost(f"{value} is outside the range that {offer.name} allows for `{parameter.name}`. Change it.")
        elif parameter.look == "name" and spot is placed[0][0] and all(p is parameter for _, p in placed):
            _require_a_sign_of_its_kind(offer, parameter, spot, words)


def _require_a_sign_of_its_kind(offer: Offer, parameter: Parameter, spot: Spot, words: list[Word]) -> None:
    name = listed(words[spot.first : spot.last + 1])
    labels = [index for index, word in enumerate(words) if sense(word.stem) in map(sense, parameter.labels)]
    for index in labels:  # "which package is ..." and "the package name of ..." ask for one, and name none
        is_open = {word.low for word in words[max(index - 2, 0) : index]} & {"which", "what", "a", "any"}
        after = [word.low for word in words[index + 1 : spot.first] if word.low not in ("called", "named")]
        is_subject = offer.collections and set(after) & AUXILIARIES  # "Which packages does flask use?"
        if (is_open and after and not is_subject) or after in (["name", "of"], ["name", "for"]):
            raise Lost(f"You ask for a `{parameter.name}`, so {name} is probably not one. If it is, call it that.")

    cues = [word for index, word in enumerate(words) if offer.weight(word) and index not in spot.places]
    # "The latest iPhone" has none of the tool's own words.
    own_words = [word for word in cues if word.stem in offer.weights and word.low not in QUESTION_FILLERS]
    if not (own_words or len(words) == 1 or name.islower() or words[spot.first].quoted) and parameter.one_word:
        raise Lost(f"Nothing in the question says that {name} is a `{parameter.name}`. If it is, put it in quotes.")

    in_name = {word.stem for word in offer.name_words}
    only_the_kind = all(word.stem in parameter.labels - in_name for word in cues if offer.weight(word) >= ENOUGH)
    if labels and only_the_kind and not offer.acts and parameter.proper:  # "the city of Paris"
        raise Lost(f"The question names a `{parameter.name}`, but not what {offer.name} tells about one. Add that.")

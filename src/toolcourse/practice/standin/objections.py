"""Reasons not to call a tool although every word of the clause has a place. Each raises `Lost`."""

from .arguments import Lost, Placed
from .english import ACTING, DETERMINERS, NEWEST, PREPOSITIONS
from .offer import ENOUGH, IN_NAME, Offer
from .parameter import Parameter
from .values import Spot
from .words import Word, at, listed, sense


def require_an_order(offer: Offer, words: list[Word]) -> None:
    """A tool that changes something is called only when the clause starts with its verb."""
    as_noun = words[0].low in ("a", "an")  # what is left of "I want a refund for order 7"
    verb = at(words, 1) if as_noun else words[0]
    if not offer.is_ordered_by(verb) or (not as_noun and at(words, 1).low in ("for", "of")):
        raise Lost(f"{offer.name} seems to change something, and this is not a plain request to do that.")
    if not offer.parameters and not {word.low for word in offer.name_words[1:]} <= {word.low for word in words}:
        raise Lost(f"{offer.name} seems to change something, and I am not sure that it is what you ask for.")


def require_a_look_up(offer: Offer, placed: Placed, words: list[Word], offers: list[Offer]) -> None:
    """A tool that only reads does not carry out an order, and does not explain."""
    first, lows = words[0], [word.low for word in words]
    is_action = first.low in ACTING or any(other.is_ordered_by(first) for other in offers)
    is_foreign = first.low not in offer.spellings
    has_object = at(words, 1).low in DETERMINERS
    # "Star the repository" makes a verb of one of the tool's nouns.
    is_verbed = offer.weight(first) == IN_NAME and is_foreign and (has_object or any(s.first == 1 for s, _ in placed))
    if is_verbed or (is_action and (is_foreign or has_object)):
        raise Lost(f'You ask me to "{first.text}" something, and {offer.name} seems only to read.')
    if not offer.says_it_reads:
        _require_its_first_word(offer, words)
    if first.low == "how" and at(words, 1).low in ("to", "do", "does", "can", "should"):
        raise Lost("You ask how something is done, and I can't explain anything.")
    what_is = first.low == "what" and at(words, 1).low in ("is", "are", "'s")
    is_particular = at(words, 2).low not in ("a", "an") and set(lows[2:]) & (
        PREPOSITIONS | NEWEST | {"the", "'s", "current"}
    )
    if what_is and not is_particular and any(parameter.look == "name" for _, parameter in placed):
        raise Lost("You seem to ask what something is, and I can't explain anything.")


def _require_its_first_word(offer: Offer, words: list[Word]) -> None:
    """That word may be an unknown verb. Neither "Show invoice 5" nor "Is it approved?" may run approve_invoice."""
    first = at(offer.name_words, 0)
    uses = [index for index, word in enumerate(words) if sense(word.stem) == sense(first.stem)]
    if any(words[i].low.endswith("ed") or at(words, i - 1).low in ("i", "you", "we") for i in uses):
        raise Lost(f"{offer.name} may change something, and this is not a plain request to do that.")
    if not uses and len(offer.name_words) > 1 and not first.common:
        raise Lost(f'{offer.name} doesn\'t say that it only reads, and the question lacks its word "{first.text}".')


def require_fitting_values(offer: Offer, placed: Placed, words: list[Word], offers: list[Offer]) -> None:
    for spot, parameter in placed:
        if parameter.look in ("number", "integer"):
            _require_in_range(offer, parameter, spot.fits[parameter])
        elif parameter.look == "name":
            _require_no_other_kind(parameter, spot, words, offers)
            if len(placed) == 1:
                _require_a_sign_of_its_kind(offer, parameter, spot, words)


def _require_in_range(offer: Offer, parameter: Parameter, value: float) -> None:
    low, high = parameter.schema.get("minimum"), parameter.schema.get("maximum")
    if (isinstance(low, int | float) and value < low) or (isinstance(high, int | float) and value > high):
        raise Lost(f"{value} is outside the range that {offer.name} allows for `{parameter.name}`.")


def _require_no_other_kind(parameter: Parameter, spot: Spot, words: list[Word], offers: list[Offer]) -> None:
    """In "the package flask", flask is no module."""
    kinds = {label for offer in offers for other in offer.parameters if other.look == "name" for label in other.labels}
    for beside in (at(words, spot.first - 1), at(words, spot.last + 1)):
        if beside.stem in kinds - parameter.labels:
            name = listed(words[spot.first : spot.last + 1])
            raise Lost(f"The question calls {name} a {beside.text}, not a `{parameter.name}`.")


def _require_a_sign_of_its_kind(offer: Offer, parameter: Parameter, spot: Spot, words: list[Word]) -> None:
    name = listed(words[spot.first : spot.last + 1])
    labels = [index for index, word in enumerate(words) if word.stem in parameter.labels]
    for index in labels:  # "which package is ..." and "a Python package for ..." ask for one, and name none
        is_open = {word.low for word in words[max(index - 2, 0) : index]} & {"which", "what", "a", "any"}
        if is_open and at(words, index + 1).low in ("for", "do", "is", "are", "to") and index != spot.last + 1:
            raise Lost(f"You ask for a `{parameter.name}`, so {name} is probably not one.")

    cues = [word for index, word in enumerate(words) if offer.weight(word) and index not in spot.places]
    own_words = [word for word in cues if word.stem in offer.weights and word.low not in NEWEST]
    if cues and not own_words and parameter.one_word and not name.islower():  # "the latest iPhone"
        raise Lost(f"Nothing in the question says that {name} is a `{parameter.name}`.")

    in_name = {word.stem for word in offer.name_words}
    only_the_kind = all(word.stem in parameter.labels - in_name for word in cues if offer.weight(word) >= ENOUGH)
    if labels and only_the_kind and not offer.acts and parameter.proper:  # "the city of Paris"
        raise Lost(f"The question names a `{parameter.name}`, but not what {offer.name} tells about one.")

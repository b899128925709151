"""Choose tools by the words that they share with the question, and give each its part of the question."""

from .arguments import Reader
from .offer import Offer
from .words import JOINERS, STOPS, Word

_WANTS_NO_CALL = (
    "why ",
    "explain ",
    "how do i ",
    "how to ",
    "how does ",
    "pourquoi ",
    "explique ",
    "don t ",
    "do not ",
    "never ",
)


def cues(offer: Offer, question: list[Word]) -> dict[str, float]:
    """The question's words that the tool has too. In "a package", the word names no particular thing."""
    general = {word.at + 1 for word in question if word.text in ("a", "an")}
    general -= {word.at - 1 for word in question if word.low in ("called", "named", ":")}
    shared = {w.stem: offer.weights[w.stem] for w in question if w.stem in offer.weights and w.at not in general}
    # Without a look to go by, only "how many ..." is sure enough.
    telling = offer.route and (offer.route[0].shape or [word.low for word in question[:2]] == ["how", "many"])
    if offer.route and telling and any(word.number is not None for word in question):
        found = Reader(offer, question, question, set()).read()  # "50 USD in EUR" needs no verb
        if all(parameter.name in found for parameter in offer.route):
            shared[offer.name] = 1
    return shared


def choose(offers: list[Offer], question: list[Word], forced: bool) -> list[Offer]:
    """The best match, then any tool that explains words which the earlier ones don't."""
    if not forced and " ".join(word.low for word in question[:4]).startswith(_WANTS_NO_CALL):
        return []
    chosen: list[Offer] = []
    explained: set[str] = set()

    def rank(offer: Offer) -> tuple[float, int]:
        score = sum(weight for cue, weight in cues(offer, question).items() if cue not in explained)
        if score < 1:
            return score, 0
        found = Reader(offer, question, question, set(offer.weights)).read()
        return score, -sum(p.required and p.name not in found for p in offer.parameters)

    while offers and rank(best := max(offers, key=rank))[0] >= 1:
        chosen.append(best)
        explained |= {best.name, *best.weights}
    if forced:
        return chosen or [max(offers, key=rank)]
    # Many strange words and few cues: the question is probably about something else.
    strange = [w for w in question if not (w.small or w.quoted or w.stem in explained or w.number is not None)]
    cued = {word.at for word in question if word.stem in explained}
    strange = [word for word in strange if not word.at or word.at + 1 not in cued]  # as "new" in "a new release"
    evidence = sum(sum(cues(offer, question).values()) for offer in chosen)
    room = sum(word.low in JOINERS for word in question) + (evidence + 2 if evidence > 1 else 1)
    if any(offer.route for offer in chosen):
        room += 1
    elif not any(offer.parameters for offer in chosen) and strange[:1] == question[:1]:
        return []  # an order that no tool knows, such as "remove ..."
    chosen.sort(key=lambda offer: next((word.at for word in question if word.stem in offer.purpose), 0))
    takes_text = any(parameter.free_text for offer in chosen for parameter in offer.parameters)
    return chosen if takes_text or len(strange) <= room else []


def parts(chosen: list[Offer], question: list[Word]) -> dict[str, list[Word]]:
    """Each word goes to the nearest cue in its clause. A clause with no cue continues the one before."""
    owners: dict[int, str] = {}
    for word in question:
        keen = max(chosen, key=lambda offer: offer.purpose.get(word.stem, 0))
        if sum(word.stem in offer.purpose for offer in chosen) == 1:
            owners[word.at] = keen.name
    clauses: list[list[Word]] = [[]]
    for word in question:
        clauses[-1].append(word)
        if word.low in JOINERS | STOPS:
            clauses.append([])
    shares: dict[str, list[Word]] = {offer.name: [] for offer in chosen}
    owner = next(iter(owners.values()), chosen[0].name)
    for clause in clauses:
        marks = [word.at for word in clause if word.at in owners]
        for word in clause:
            if marks:
                owner = owners[min((abs(at - word.at), at) for at in marks)[1]]
            shares[owner].append(word)
    return shares

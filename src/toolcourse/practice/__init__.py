"""The offline provider: a stand-in model, sample PyPI and GitHub, scripted replies and recordings."""

STAND_IN = "the stand-in (a few rules, not a language model)"
OWNER = "toolcourse"  # of the model that it lists, by which a client can tell it from a real one

"""The offline provider: a stand-in model, sample PyPI and GitHub, scripted replies and recordings."""

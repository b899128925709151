"""Thin adapters, without streaming: each turns its protocol into Chat Completions, and the stand-in's reply back.

What a protocol refuses is in its `_rules` module, in the provider's words where those are known.
"""

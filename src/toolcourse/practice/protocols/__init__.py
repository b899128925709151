"""Thin adapters, without streaming: each turns its protocol into Chat Completions, and the stand-in's reply back."""

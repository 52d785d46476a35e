"""Temporal workflows: deterministic, short, and holding ids only."""

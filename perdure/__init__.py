"""Durable agents that work until the checks pass."""

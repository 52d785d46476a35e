"""Evolving an agent's settings, with the oracle as the judge."""

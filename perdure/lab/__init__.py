"""Worlds that fail and lie, and the bench that measures agents in them. See docs/lab.md."""

"""Tests of the world that say whether a goal holds."""

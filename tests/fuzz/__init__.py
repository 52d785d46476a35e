"""Schemathesis against a throwaway service. `make fuzz` runs it."""

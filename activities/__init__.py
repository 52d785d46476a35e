"""Temporal activities: thin, each a call into the agent."""

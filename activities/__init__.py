"""Temporal's activities, each a thin call into the agent, and the ways in which work is handed to Temporal."""

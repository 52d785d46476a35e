"""The web console: pages rendered on the server, from the same functions that answer the API."""

SECTIONS = frozenset(
    {"", "static", "sign-in", "sign-out", "jobs", "approvals", "proposals", "lore", "agents"}
    | {"schedules", "teams", "lab", "secrets", "tokens", "audit"}
)
"""How its paths begin. Every other path is the API's, and takes no cookie."""

"""Tools that an agent writes. Their code runs only in a sandbox, and the worker never even parses it."""

"""The HTTP API, a file to a subject."""

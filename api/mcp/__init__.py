"""Perdure as an MCP server, so that any assistant can operate it."""

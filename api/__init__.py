"""The HTTP API, with its event stream, MCP server and console. A request passes the guard, a route and an action."""

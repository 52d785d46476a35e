"""An MCP server made with the SDK, on Streamable HTTP: PORT TOKEN. It refuses any other bearer token.

To a client that sends `X-Sessions` it speaks only the older revisions, whose sessions a restart loses.
"""

import sys

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from starlette.responses import Response

server = MCPServer("remote")


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
async def grow(context: Context) -> str:
    """Gain a tool."""
    server.add_tool(add, name="sum")
    await context.notify_tools_changed()
    return f"Grown, for {sys.argv[2]}."


inner = server.streamable_http_app()


async def app(scope, receive, send):
    headers, answer = dict(scope.get("headers", ())), inner
    if headers and headers.get(b"authorization") != f"Bearer {sys.argv[2]}".encode():
        answer = Response(status_code=401)
    elif b"x-sessions" in headers and headers.get(b"mcp-protocol-version", b"") > b"2026":
        answer = Response(status_code=400)
    await answer(scope, receive, send)


uvicorn.run(app, port=int(sys.argv[1]), log_level="error")

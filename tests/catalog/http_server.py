"""An MCP server made with the SDK, on Streamable HTTP: PORT TOKEN. It refuses any other bearer token."""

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
    allowed = scope["type"] != "http" or (b"authorization", f"Bearer {sys.argv[2]}".encode()) in scope["headers"]
    await (inner if allowed else Response(status_code=401))(scope, receive, send)


uvicorn.run(app, port=int(sys.argv[1]), log_level="error")

"""`/mcp`: Streamable HTTP behind the API's own guard. It keeps no session, so any API process can answer."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING, Any

import httpx
from starlette.types import ASGIApp, Receive, Scope, Send

from perdure.client import Client

if TYPE_CHECKING:
    from mcp.server import MCPServer


class McpRoute:
    def __init__(self, api: ASGIApp) -> None:
        self._transport = httpx.ASGITransport(api)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server = await asyncio.to_thread(lambda: self._server)  # The SDK takes a second to import.
        from mcp.server.transport_security import TransportSecuritySettings

        guarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # The guard has checked both.
        app = server.streamable_http_app(json_response=True, stateless_http=True, transport_security=guarded)
        async with server.session_manager.run():
            await app(scope, receive, send)

    @cached_property
    def _server(self) -> "MCPServer":
        from api.mcp.server import build

        return build(self._connect, lambda context: _request(context).scope["caller"].scope == "admin")

    def _connect(self, context: Any) -> Client:
        token = _request(context).headers["authorization"].partition(" ")[2].strip()
        return Client("http://localhost", token, patience=0, transport=self._transport)


def _request(context: Any) -> Any:
    return context.request_context.request

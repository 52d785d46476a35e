"""Trying servers for a person, who wants to see that they start and what their tools are called."""

import asyncio
import tempfile
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from perdure.errors import ToolError
from perdure.mcp.listing import goes_by, repeat_of
from perdure.mcp.pool import Pool, resolved, shown
from perdure.schema.mcp import McpServer, ServerReport, ServerTool
from perdure.secrets import Vault


async def survey(agent: str, servers: Mapping[str, McpServer], vault: Vault, home: Path) -> list[ServerReport]:
    pool = Pool(home)

    async def report(name: str, server: McpServer) -> ServerReport:
        try:
            connection = await pool.connection(agent, "survey", name, resolved(server, vault.values, Path(workspace)))
        except ToolError as error:
            return ServerReport(name=name, trouble=str(error))
        await connection.settled.wait()
        if not connection.basis:
            return ServerReport(name=name, trouble=shown(connection.trouble, vault.mask))
        tools = [
            ServerTool(name=each.spec.name, description=each.spec.description, repeat=repeat_of(server, each))
            for each in connection.tools
        ]
        names = [called for each in connection.tools for called in goes_by(each)]
        unused = [key for key in server.tools if key not in names and not any(fnmatchcase(n, key) for n in names)]
        warnings = [*connection.skipped, *(f"it has no tool that `{key}` names" for key in unused)]
        return vault.mask.scrub(ServerReport(name=name, tools=tools, warnings=warnings))[0]

    with tempfile.TemporaryDirectory() as workspace:
        try:
            return await asyncio.gather(*map(report, servers, servers.values()))
        finally:
            await pool.aclose()

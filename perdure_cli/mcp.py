"""`perdure mcp`."""

from typing import Annotated

import typer

from perdure_cli.common import with_client


def mcp(
    approve: Annotated[bool, typer.Option("--approve", help="Let the assistant approve what jobs ask to do.")] = False,
    skill: Annotated[bool, typer.Option("--skill", help="Print a SKILL.md on operating Perdure.")] = False,
) -> None:
    """Serve MCP on standard input and output, for an assistant. Starts the service if it is not up."""
    from api.mcp import server
    from perdure.client import Client

    if skill:
        print(server.skill(), end="")
        return
    with_client(lambda client: client.workers(), starts_work=True)
    server.build(lambda _: Client(patience=10), lambda _: approve).run()

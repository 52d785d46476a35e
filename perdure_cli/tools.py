"""`perdure tool`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.text import shorten
from perdure_cli.common import AsJson, as_json, listing, remark, say, subcommands, table, with_client

if TYPE_CHECKING:
    from perdure.schema.tools import OwnTool, ToolVersion

group = subcommands("tool", "Review the tools that agents write, and those of MCP servers.")

Owner = Annotated[str, typer.Option("--agent", help="The agent that has it.")]
Version = Annotated[int | None, typer.Option("--version", min=1, help="Unset, the one in use.")]


@group.command("list")
def list_tools(
    agent: Annotated[str | None, typer.Option(help="Only this agent's.")] = None, json: AsJson = False
) -> None:
    """List self-written tools."""
    listing(
        lambda client: client.tools.list(agent),
        {
            "TOOL": lambda tool: tool.name,
            "AGENT": lambda tool: tool.agent,
            "STATUS": lambda tool: tool.status,
            "VERSION": lambda tool: tool.version or "-",
            "SHARED": lambda tool: tool.shared_version or "-",
            "DESCRIPTION": lambda tool: tool.description,
        },
        json=json,
        empty="No agent has written a tool.",
    )


@group.command()
def show(name: str, agent: Owner = "default", version: Version = None, json: AsJson = False) -> None:
    """Show a tool's source, tests and versions."""
    from perdure.errors import NotFound

    tool = with_client(lambda client: client.tools.get(agent, name))
    wanted = version or tool.version or tool.versions[0].version
    shown = next((each for each in tool.versions if each.version == wanted), None)
    if json:
        return print(as_json(tool))
    if shown is None:
        raise NotFound(f"version {wanted} of {name} is not among its latest {len(tool.versions)}")
    say(f"{_standing(tool)}\n\nVersion {shown.version}: {shown.description}\n\n{shown.source.rstrip()}\n")
    for test in shown.tests:
        say(f"{as_json(test.arguments, None)} -> {as_json(test.expected, None)}")
    say("\n".join([*shown.faults, ""]))
    rows = [
        [str(each.version), each.status, f"{each.created_at.astimezone():%F %R}", each.job or "a person"]
        for each in tool.versions
    ]
    return table([["VERSION", "STATUS", "WRITTEN", "BY"], *rows])


@group.command()
def add(
    name: str,
    file: Annotated[Path, typer.Option("--file", "-f", help="description, source and tests, as TOML, YAML or JSON.")],
    agent: Owner = "default",
    json: AsJson = False,
) -> None:
    """Give an agent a tool of your own, if its tests pass."""
    from perdure.documents import read_document

    draft = read_document(file)
    _tested(with_client(lambda client: client.tools.add(agent, name, **draft), starts_work=True), json)


@group.command()
def test(name: str, agent: Owner = "default", version: Version = None, json: AsJson = False) -> None:
    """Run a tool's tests in an empty sandbox. Exits with 1 if one fails."""
    _tested(with_client(lambda client: client.tools.test(agent, name, version), starts_work=True), json)


@group.command()
def disable(name: str, agent: Owner = "default", json: AsJson = False) -> None:
    """Stop every job from calling a tool, those in flight too."""
    _changed(with_client(lambda client: client.tools.disable(agent, name)), json)


@group.command()
def enable(name: str, agent: Owner = "default", json: AsJson = False) -> None:
    """Bring back a disabled or retired tool."""
    _changed(with_client(lambda client: client.tools.enable(agent, name)), json)


@group.command()
def rollback(
    name: str,
    agent: Owner = "default",
    version: Annotated[int | None, typer.Option("--version", min=1, help="Unset, the last good one.")] = None,
    json: AsJson = False,
) -> None:
    """Give new jobs an earlier version."""
    _changed(with_client(lambda client: client.tools.roll_back(agent, name, version)), json)


@group.command()
def share(name: str, agent: Owner = "default", version: Version = None, json: AsJson = False) -> None:
    """Give every agent one version of a tool."""
    _changed(with_client(lambda client: client.tools.share(agent, name, version)), json)


@group.command()
def unshare(name: str, agent: Owner = "default", json: AsJson = False) -> None:
    """Take a tool back from the other agents."""
    _changed(with_client(lambda client: client.tools.unshare(agent, name)), json)


@group.command()
def servers(agent: Owner = "default", json: AsJson = False) -> None:
    """Reach an agent's MCP servers, and list their tools. Exits with 1 if one fails."""
    reports = with_client(lambda client: client.tools.servers(agent), starts_work=True)
    if json:
        print(as_json({"items": reports}))
    elif not reports:
        remark(f"Agent {agent} has no MCP servers.")
    else:
        rows = [[tool.name, tool.repeat, shorten(tool.description, 70)] for report in reports for tool in report.tools]
        if rows:
            table([["TOOL", "REPEAT", "DESCRIPTION"], *rows])
        for report in reports:
            for problem in filter(None, (report.trouble, *report.warnings)):
                remark(f"{report.name}: {problem}")
    raise typer.Exit(any(report.trouble for report in reports))


def _standing(tool: "OwnTool") -> str:
    version = f", at version {tool.version}" if tool.version else ""
    shared = f"; version {tool.shared_version} is shared" if tool.shared_version else ""
    return f"{tool.name}, of agent {tool.agent}, is {tool.status}{version}{shared}."


def _changed(tool: "OwnTool", json: bool) -> None:
    say(as_json(tool) if json else _standing(tool))


def _tested(version: "ToolVersion", json: bool) -> None:
    verdict = f"Version {version.version} of {version.name} {'failed' if version.faults else 'passed'} its tests."
    say(as_json(version) if json else "\n".join([*version.faults, verdict]))
    raise typer.Exit(bool(version.faults))

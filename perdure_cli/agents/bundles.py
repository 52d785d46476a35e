"""`perdure agent export`, `import` and `clone`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from perdure.errors import Conflict, PerdureError
from perdure_cli.common import AsJson, as_json, remark, say, with_client

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.agents import Agent


def export(
    name: str,
    folder: Annotated[Path | None, typer.Argument(show_default="./NAME")] = None,
    memories: Annotated[bool, typer.Option("--memories", help="All of them, besides its roles' knowledge.")] = False,
    json: AsJson = False,
) -> None:
    """Write an agent to a plain folder, and commit it. Secrets' values are never written."""
    from perdure.learning.folders import MEMORIES, files_of
    from perdure_cli.agents.exporting import write_and_commit

    async def gather(client: "Client") -> dict[str, str]:
        bundle, held = await client.learning(name).export(), client.memories(name)
        taught = set(bundle.agent.inherited.knowledge if bundle.agent.inherited else ())
        kept = [one async for one in held.export() if memories or one.id in taught] if memories or taught else []
        lines = "".join(f"{as_json(memory, indent=None)}\n" for memory in kept)
        return files_of(bundle) | ({MEMORIES: lines} if lines else {})

    files, folder = with_client(gather), (folder or Path(name)).absolute()
    commit = write_and_commit(folder, files, f"Export agent {name}")
    if json:
        print(as_json({"folder": folder, "commit": commit, "files": sorted(files)}))
    else:
        state = f"as commit {commit}" if commit else "unchanged since the last commit"
        say(f"Agent {name} is in {folder}, {state}.")


def take_in(
    folder: Path, name: Annotated[str | None, typer.Option(show_default="its own")] = None, json: AsJson = False
) -> None:
    """Make an agent from an exported folder. Read it first: it can name programs to run and secrets to grant."""
    from perdure.learning.folders import MEMORIES, read_bundle
    from perdure_cli.memory.importing import read_memories

    bundle, file = read_bundle(folder), folder / MEMORIES
    memories = read_memories(file) if file.exists() else []

    async def make(client: "Client") -> tuple["Agent", list[str]]:
        agent = await client.learning(name or bundle.name).take_in(bundle)
        try:
            await client.memories(agent.name).take_in(memories)
        except PerdureError as error:
            remedy = f"perdure memory import {file} --agent {agent.name}"
            raise Conflict(f"the agent is made, without all its memories ({error}). Finish with `{remedy}`") from None
        return agent, [tool.name async for tool in client.tools.list(agent.name) if tool.version is None]

    agent, failed = with_client(make, starts_work=True)
    say(as_json(agent) if json else f"Agent {agent.name} is imported.")
    for tool in failed:
        remark(f"The tool {tool} was edited and fails its tests; see `perdure tool show {tool} --agent {agent.name}`.")
    if failed:
        raise typer.Exit(1)


def clone(
    source: str,
    name: str,
    memories: Annotated[bool, typer.Option(help="Without them, it keeps only its roles' knowledge.")] = True,
    json: AsJson = False,
) -> None:
    """Make a copy of an agent, with all that it has learned."""
    agent = with_client(lambda client: client.learning(source).clone(name, memories=memories), starts_work=True)
    say(as_json(agent) if json else f"Agent {agent.name} is a clone of {source}.")

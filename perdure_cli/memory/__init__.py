"""`perdure memory`."""

from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from perdure_cli.common import AsJson, Reason, as_json, listing, remark, say, subcommands, with_client

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.client.memories import Memories
    from perdure.schema.memory import Memory

T = TypeVar("T")

group = subcommands("memory", "Add to, search and correct what agents remember.")

Agent = Annotated[str, typer.Option("--agent", "-a", help="Whose memory.")]
Shared = Annotated[str | None, typer.Option("--collection", "-c", help="A shared collection, in place of an agent.")]
Kind = Annotated[
    str | None,
    typer.Option(help="fact, constraint, convention, decision, procedure, issue, identity, plan or episode."),
]
MemoryId = Annotated[str, typer.Argument(metavar="ID")]


def _of(client: "Client", agent: str, collection: str | None) -> "Memories":
    return client.collections.memories(collection) if collection else client.memories(agent)


def _with(agent: str, collection: str | None, work: Callable[["Memories"], Awaitable[T]], *, starts: bool = False) -> T:
    return with_client(lambda client: work(_of(client, agent, collection)), starts_work=starts)


@group.command()
def add(
    text: str,
    agent: Agent = "default",
    collection: Shared = None,
    kind: Kind = "fact",
    at: Annotated[str | None, typer.Option(help="When it happened, as in 2027-01-31.")] = None,
    reason: Reason = None,
    json: AsJson = False,
) -> None:
    """Give an agent something to remember."""
    memory = _with(agent, collection, lambda held: held.add(text, kind=kind, at=at, reason=reason), starts=True)
    print(as_json(memory) if json else memory.id)


@group.command()
def search(
    question: str,
    agent: Agent = "default",
    collection: Shared = None,
    kind: Kind = None,
    limit: int = 10,
    json: AsJson = False,
) -> None:
    """Recall what bears on a question, best first."""
    wanted: Any = kind
    found = _with(agent, collection, lambda held: held.search(question, limit=limit, kind=wanted))
    if json:
        print(as_json({"items": found}))
    elif found:
        say("\n".join(map(_described, found)))
    else:
        remark("Nothing like that is remembered.")


@group.command("list")
def list_memories(
    agent: Agent = "default", collection: Shared = None, kind: Kind = None, limit: int = 100, json: AsJson = False
) -> None:
    """List memories, oldest first."""

    def items(client: "Client") -> AsyncIterator["Memory"]:
        wanted: Any = kind
        return _of(client, agent, collection).list(wanted)

    columns: dict[str, Callable[[Memory], object]] = {
        "ID": lambda memory: memory.id,
        "KIND": lambda memory: memory.kind,
        "DATE": lambda memory: memory.at.date(),
        "TEXT": lambda memory: memory.text,
    }
    listing(items, columns, json=json, empty="No memories.", limit=limit)


@group.command()
def show(memory: MemoryId, agent: Agent = "default", collection: Shared = None, json: AsJson = False) -> None:
    """Show a memory, with its reason and earlier versions."""
    found = _with(agent, collection, lambda held: held.get(memory))
    earlier = [f"Was, from {old.source} on {old.at.date()}: {old.text}" for old in reversed(found.superseded)]
    say(as_json(found) if json else "\n".join([_described(found), f"Reason: {found.reason}", *earlier]))


@group.command()
def correct(
    memory: MemoryId,
    text: str,
    reason: Annotated[str, typer.Option(help="Why; it is recorded.")],
    agent: Agent = "default",
    collection: Shared = None,
    json: AsJson = False,
) -> None:
    """Replace what a memory says. The old text is kept, and never recalled."""
    corrected = _with(agent, collection, lambda held: held.correct(memory, text, reason))
    print(as_json(corrected) if json else f"{corrected.id} is corrected.")


@group.command()
def forget(memory: MemoryId, agent: Agent = "default", collection: Shared = None, json: AsJson = False) -> None:
    """Delete a memory for good, with its earlier versions."""
    _with(agent, collection, lambda held: held.forget(memory))
    say(as_json({"forgotten": memory}) if json else f"{memory} is forgotten.")


@group.command()
def export(agent: Agent = "default", collection: Shared = None) -> None:
    """Print every memory, as a line of JSON each."""

    async def write(held: "Memories") -> None:
        async for spec in held.export():
            print(as_json(spec, indent=None))

    _with(agent, collection, write)


@group.command("import")
def take_in(file: Path, agent: Agent = "default", collection: Shared = None, json: AsJson = False) -> None:
    """Add the memories in a file with a line of JSON for each. Importing it again adds nothing."""
    from perdure_cli.memory.importing import read_memories

    specs = read_memories(file)
    done = _with(agent, collection, lambda held: held.take_in(specs), starts=True)
    print(as_json(done) if json else f"{done.added:,} added, {done.skipped:,} already there.")


@group.command()
def share(
    collection: str,
    agents: Annotated[list[str] | None, typer.Argument(help="All who may read it.")] = None,
    json: AsJson = False,
) -> None:
    """Make a collection, or change which agents read it."""
    shared = with_client(lambda client: client.collections.put(collection, agents or []), starts_work=True)
    print(as_json(shared) if json else f"{shared.name} is read by {', '.join(shared.readers) or 'no agent'}.")


@group.command()
def collections(json: AsJson = False) -> None:
    """List the shared collections."""
    listing(
        lambda client: client.collections.list(),
        {"COLLECTION": lambda shared: shared.name, "READERS": lambda shared: ", ".join(shared.readers)},
        json=json,
        empty="No collections.",
    )


@group.command()
def drop(collection: str, json: AsJson = False) -> None:
    """Delete a collection, with all its memories."""
    with_client(lambda client: client.collections.delete(collection))
    say(as_json({"deleted": collection}) if json else f"{collection} is deleted.")


def _described(memory: "Memory") -> str:
    text = memory.text.replace("\n", "\n    ")
    return f"{memory.id}  {memory.kind}, {memory.at.date()}, from {memory.collection or memory.source}\n    {text}"

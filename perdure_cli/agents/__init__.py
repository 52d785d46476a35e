"""`perdure agent`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.errors import NotFound
from perdure.models.names import anchored
from perdure_cli.agents import bundles
from perdure_cli.common import AsJson, Reason, as_json, as_yaml, listing, say, subcommands, with_client
from perdure_cli.job_options import FieldsFile, relative_to

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.agents import Agent

group = subcommands("agent", "Make, change and pause agents.")


@group.command("set")
def set_agent(
    name: str,
    file: FieldsFile = None,
    model: str | None = None,
    fallback: Annotated[list[str] | None, typer.Option(metavar="MODEL", help="For outages. Repeatable.")] = None,
    role: Annotated[list[str] | None, typer.Option(help="See `perdure role list`. Repeatable, in order.")] = None,
    persona: Annotated[str | None, typer.Option(help="It follows those of the roles.")] = None,
    tool: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="All that it may use. Repeatable.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="How many of its jobs run at once.")] = None,
    autonomy: Annotated[str | None, typer.Option(metavar="low|medium|high")] = None,
    secret: Annotated[list[str] | None, typer.Option(metavar="NAME", help="All that it is granted.")] = None,
    daily_usd: Annotated[float | None, typer.Option(help="What its jobs may spend in a day.")] = None,
    regulator: Annotated[str | None, typer.Option(help="See docs/regulators.md.", show_default="plain")] = None,
    release: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="All its irreversible tools.")] = None,
    critic: Annotated[bool | None, typer.Option(help="Have a critic weigh what it says.")] = None,
    reason: Reason = None,
    json: AsJson = False,
) -> None:
    """Make an agent, or change one. Jobs in flight obey from their next step."""
    from perdure.documents import read_document

    flags = {
        "model": anchored(model),
        "fallback": fallback and [anchored(each) for each in fallback],
        "role": role[0] if role and len(role) == 1 else role,
        "persona": persona,
        "tools": tool,
        "concurrency": concurrency,
        "autonomy": autonomy,
        "secrets": secret,
        "regulator": regulator,
        "releases": release,
        "critic": critic,
        "reason": reason,
    }
    fields = relative_to(file, read_document(file)) if file else {}
    fields |= {key: value for key, value in flags.items() if value is not None}

    async def put(client: "Client") -> "Agent":
        if daily_usd is not None:
            fields["budget"] = await _budget_of(client, name, fields) | {"usd": daily_usd}
        return await client.agents.put(name, **fields)

    agent = with_client(put, starts_work=True)
    print(as_json(agent) if json else f"Agent {agent.name} is set.")


async def _budget_of(client: "Client", name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """A budget is set whole, so a flag for one part must carry the others along."""
    if isinstance(budget := fields.get("budget"), dict):
        return budget
    try:
        return dict((await client.agents.get(name)).budget)
    except NotFound:
        return {}


@group.command("list")
def list_agents(json: AsJson = False) -> None:
    """List agents."""
    listing(
        lambda client: client.agents.list(),
        {
            "AGENT": lambda agent: agent.name + (" (paused)" if agent.paused else ""),
            "ROLE": lambda agent: ", ".join(agent.roles),
            "MODEL": lambda agent: agent.model or "default",
            "AUTONOMY": lambda agent: agent.autonomy,
            "AT ONCE": lambda agent: agent.concurrency,
            "TODAY": lambda agent: f"${agent.usd_today:.2f} of ${agent.budget.usd:g}",
        },
        json=json,
        empty="No agents.",
    )


@group.command()
def show(name: str, json: AsJson = False) -> None:
    """Show an agent's settings and track record."""
    agent = with_client(lambda client: client.agents.get(name))
    say(as_json(agent) if json else as_yaml(agent.model_dump(mode="json", exclude={"inherited"})))


@group.command()
def pause(name: str, json: AsJson = False) -> None:
    """Stop all of an agent's jobs before their next tool, and start no more."""
    paused = with_client(lambda client: client.agents.pause(name))
    say(as_json(paused) if json else f"Agent {name} is paused.")


@group.command()
def resume(name: str, json: AsJson = False) -> None:
    """Let a paused agent's jobs go on."""
    resumed = with_client(lambda client: client.agents.resume(name), starts_work=True)
    say(as_json(resumed) if json else f"Agent {name} is resumed.")


group.command()(bundles.export)
group.command("import")(bundles.take_in)
group.command()(bundles.clone)

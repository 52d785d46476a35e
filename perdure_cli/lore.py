"""`perdure lore`."""

from pathlib import Path
from typing import Annotated

import typer

from perdure_cli.common import AsJson, as_json, listing, say, subcommands, with_client

group = subcommands("lore", "Keep standing rules, which are in every prompt.")


@group.command()
def add(
    text: str,
    agent: Annotated[str | None, typer.Option(help="Only for this agent.")] = None,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", help="Only for jobs in this folder.")] = None,
    job: Annotated[str | None, typer.Option(help="Only for this job.")] = None,
    json: AsJson = False,
) -> None:
    """Add a rule, for everyone unless you say for whom. Jobs in flight obey from their next cycle."""
    rule = with_client(
        lambda client: client.lore.add(text, agent=agent, workspace=workspace, job=job), starts_work=True
    )
    say(as_json(rule) if json else f"Rule {rule.id} now binds {rule.reach} {rule.subject}".rstrip() + ".")


@group.command("list")
def list_lore(
    agent: Annotated[str | None, typer.Option(help="Those that bind all of this agent's jobs.")] = None,
    job: Annotated[str | None, typer.Option(help="Those that bind this job.")] = None,
    json: AsJson = False,
) -> None:
    """List rules."""
    listing(
        lambda client: client.lore.list(agent=agent, job=job),
        {
            "RULE": lambda rule: rule.id,
            "FOR": lambda rule: f"{rule.reach} {rule.subject}",
            "TEXT": lambda rule: rule.text,
        },
        json=json,
        empty="No rules. Add one with `perdure lore add`.",
    )


@group.command()
def remove(rule: int, json: AsJson = False) -> None:
    """Remove a rule."""
    with_client(lambda client: client.lore.remove(rule))
    say(as_json({"deleted": rule}) if json else f"Rule {rule} is removed.")

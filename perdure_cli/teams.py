"""`perdure team`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.text import shorten
from perdure_cli.common import AsJson, as_json, listing, say, subcommands, table, with_client
from perdure_cli.job_options import Checks, given
from perdure_cli.jobs import direct
from perdure_cli.summary import spend_of, state_of

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.jobs import Job

group = subcommands("team", "Set several agents to one goal, and see their board, ledger and mail.")
TeamId = Annotated[str, typer.Argument(metavar="TEAM", help="The id of the team's job.")]


@group.command()
def run(
    goal: str,
    strategy: Annotated[str | None, typer.Option(metavar="leader_worker|parallel|pipeline|debate|consensus")] = None,
    member: Annotated[list[str] | None, typer.Option(metavar="AGENT", help="Repeatable; the first leads.")] = None,
    company: Annotated[Path | None, typer.Option(metavar="FILE", help="Make the members from this file.")] = None,
    check: Checks = None,
    workspace: Annotated[Path, typer.Option(metavar="DIR", show_default="this folder")] = Path(),
    network: Annotated[bool, typer.Option("--network", help="Let the members reach the internet.")] = False,
    usd: Annotated[float, typer.Option(help="The whole team's budget in dollars.")] = 20,
    rounds: Annotated[int | None, typer.Option(help="Of a debate or a consensus.", show_default="3")] = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Do not follow it.")] = False,
    json: AsJson = False,
) -> None:
    """Start a team, and follow its job. Exits as `perdure run` does."""
    from perdure.client.connection import as_checks
    from perdure.documents import read_document

    fields: dict[str, Any] = read_document(company) if company else {}
    if company:
        fields["company"] = {"name": fields.pop("name", company.stem), "members": fields.pop("members", None)}
    fields |= given(strategy=strategy, members=member, rounds=rounds)
    job = {"goal": goal, "checks": as_checks(check or []), "network": network, "budget": {"usd": usd}}

    async def start(client: "Client") -> "Job":
        path = os.environ.get("PATH") if client.connection.is_local else None
        here = {"workspace": str(workspace.expanduser().resolve()), "path": path}
        return await client.teams.start(**fields | {"job": job | here})

    direct(start, json, watch=not detach, starts_work=True)


@group.command("list")
def list_teams(json: AsJson = False) -> None:
    """List teams, newest first."""

    columns = {"TEAM": lambda job: job.id, "STATUS": state_of, "GOAL": lambda job: job.goal}
    listing(lambda client: client.teams.list(), columns, json=json, limit=100, empty="No teams.")


@group.command()
def show(team: TeamId, json: AsJson = False) -> None:
    """Show a team's jobs and its board."""

    found = with_client(lambda client: client.teams.get(team))
    if json:
        print(as_json(found))
        return
    say(f"Team {team}, {found.lineup.strategy}: {state_of(found.job)} ({spend_of(found.job)})\n")
    table([["JOB", "MEMBER", "STATUS", "SPENT"], *([j.id, j.agent, state_of(j), spend_of(j)] for j in found.members)])
    if found.board:
        rows = [[str(task.id), task.status, task.holder or "", shorten(task.title, 80)] for task in found.board]
        table([[""] * 4, ["TASK", "STATUS", "HOLDER", "TITLE"], *rows])


@group.command()
def ledger(team: TeamId, json: AsJson = False) -> None:
    """Check every signature in a team's ledger, and list its entries."""
    listing(
        lambda client: client.teams.ledger(team),
        {
            "WRITER": lambda entry: entry.writer,
            "KIND": lambda entry: entry.kind,
            "TASK": lambda entry: entry.task or "",
            "DATA": lambda entry: as_json(entry.data, indent=None),
        },
        json=json,
        empty="The ledger is empty.",
    )


@group.command()
def revoke(agent: str, json: AsJson = False) -> None:
    """Revoke the key with which an agent signs."""
    with_client(lambda client: client.teams.revoke_key(agent))
    say(as_json({"revoked": agent}) if json else f"The key of {agent} is revoked.")


@group.command()
def mail(
    agent: str, text: Annotated[str | None, typer.Argument(help="Send this.")] = None, json: AsJson = False
) -> None:
    """List the messages sent to an agent, or send it one."""
    if text:
        letter = with_client(lambda client: client.teams.message(agent, text))
        fate = f"It went to job {letter.job}." if letter.job else "It waits for the next job."
        say(as_json(letter) if json else fate)
        return
    listing(
        lambda client: client.teams.messages(agent),
        {"FROM": lambda it: it.sender, "READ BY": lambda it: it.job or "(waiting)", "TEXT": lambda it: it.text},
        json=json,
        limit=100,
        empty="No messages.",
    )

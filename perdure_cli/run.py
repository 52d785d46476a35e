"""`perdure run`: submit a goal, and follow it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.errors import Invalid
from perdure.models.names import anchored
from perdure_cli.common import AsJson, as_json, remark, with_client
from perdure_cli.job_options import (
    AgentName,
    Approvals,
    Checks,
    FieldsFile,
    Many,
    ModelName,
    Network,
    Secrets,
    Usd,
    from_this_shell,
    given,
    relative_to,
)
from perdure_cli.lab.common import Barriers, barriers_of
from perdure_cli.summary import conclude, state_of, ways_on

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.jobs import Job, JobSpec


def run(
    goal: Annotated[str | None, typer.Argument(help="What to achieve; or a job file.")] = None,
    check: Checks = None,
    hidden_check: Annotated[Many, typer.Option(metavar="CMD", help="One that the model is never shown.")] = None,
    file: FieldsFile = None,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", show_default="this folder")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Work in a new, empty folder.")] = False,
    attach: Annotated[Many, typer.Option(metavar="FILE", help="A file to put in the workspace. Repeatable.")] = None,
    agent: AgentName = None,
    model: ModelName = None,
    fallback: Annotated[Many, typer.Option(metavar="MODEL", help="Stands in during an outage. Repeatable.")] = None,
    network: Network = False,
    editable: Annotated[Many, typer.Option(metavar="GLOB", help="Tests that the job may change.")] = None,
    protect: Annotated[Many, typer.Option(metavar="GLOB", help="More files that it may not change.")] = None,
    require_approval: Approvals = None,
    secret: Secrets = None,
    usd: Usd = None,
    cycles: Annotated[int | None, typer.Option(help="The budget in cycles.", show_default="1000")] = None,
    barrier: Barriers = None,
    critic: Annotated[bool, typer.Option("--critic", help="Have a critic weigh what the agent says.")] = False,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Print the job's id and return.")] = False,
    json: AsJson = False,
) -> None:
    """Work on a goal until its checks pass.

    Starts the service if it is not up. Ctrl-C pauses the job. Exits with 0 when done, 1 when failed, cancelled or
    partial, 2 when paused or waiting for a person, and 3 when out of budget.
    """
    from perdure.client.connection import as_checks

    fields = _from_file(goal, file)
    if fresh and workspace:
        raise Invalid("give --workspace or --fresh, not both")
    if fresh or workspace or "workspace" not in fields:
        fields["workspace"] = None if fresh else str((workspace or Path()).expanduser().resolve())
    fields |= given(agent=agent, model=anchored(model), network=network, critic=critic)
    fields |= given(fallback=fallback and [anchored(name) for name in fallback])
    hidden = [{"kind": "command", "command": command, "hidden": True} for command in hidden_check or []]
    additions = given(editable=editable, protect=protect, require_approval=require_approval, secrets=secret)
    additions |= {"checks": [*as_checks(check or []), *hidden], "barriers": barriers_of(barrier)}
    spec = _spec(fields, additions, given(usd=usd, cycles=cycles))

    job = with_client(lambda client: _submit(client, spec, attach or [], detach), starts_work=True)
    if detach:
        print(as_json(job) if json else job.id)
        return
    try:
        job = with_client(lambda client: until_settled(client, job, json))
    except KeyboardInterrupt:
        with_client(lambda client: client.pause(job.id))
        remark(f"\nPaused. Go on with `perdure resume {job.id} --watch`, or end it with `perdure cancel {job.id}`.")
        raise typer.Exit(2) from None
    conclude(job, json)


async def until_settled(client: "Client", job: "Job", quietly: bool) -> "Job":
    if quietly:
        return await client.wait(job.id)
    from perdure_cli.progress import follow

    return await follow(client, job)


def _from_file(goal: str | None, file: Path | None) -> dict[str, Any]:
    from perdure.documents import PARSERS, read_document

    # A goal is a sentence; one word that ends like a job file is meant as one.
    named = Path(goal or "")
    if not file and named.suffix.lower() in PARSERS and (" " not in str(named) or os.access(named, os.F_OK)):
        goal, file = None, named
    if goal is None and file is None:
        raise Invalid('give a goal, as in: perdure run "fix the bug" --check "pytest -q"')
    fields = relative_to(file, read_document(file)) if file else {}
    return fields if goal is None else fields | {"goal": goal}


def _spec(fields: dict[str, Any], additions: dict[str, Any], budget: dict[str, Any]) -> "JobSpec":
    """Flags add to a file's lists, so that none drops a check or a protection."""
    from perdure.schema.base import validated
    from perdure.schema.jobs import JobSpec

    validated(JobSpec, fields)  # So that the lists below are lists.
    lists = {name: [*fields.get(name, []), *more] for name, more in additions.items()}
    return validated(JobSpec, fields | lists | {"budget": fields.get("budget", {}) | budget})


async def _submit(client: "Client", spec: "JobSpec", attach: list[str], detach: bool) -> "Job":

    if spec.workspace and (holder := await client.holder(spec.workspace)):
        remark(f"Job {holder.id} ({state_of(holder)}) holds {holder.workspace}, and a folder has one job at a time.")
        remark(ways_on(holder))
        if holder.settled and not detach:
            remark("Nothing was submitted. With --detach, this job would wait in line.")
            raise typer.Exit(2)
    return await client.submit(spec, attach=attach, **await from_this_shell(client, spec))

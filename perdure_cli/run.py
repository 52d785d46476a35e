"""`perdure run`: submit a goal, and follow it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.errors import Invalid
from perdure_cli.common import AsJson, as_json, remark, with_client
from perdure_cli.lab.common import Barriers, barriers_of

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.jobs import Job, JobSpec

Many = list[str] | None


def run(
    goal: Annotated[str | None, typer.Argument(help="What to achieve; or a job file.")] = None,
    check: Annotated[Many, typer.Option(metavar="CMD", help="A command that must succeed. Repeatable.")] = None,
    hidden_check: Annotated[Many, typer.Option(metavar="CMD", help="One that the model is never shown.")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="The job as TOML, YAML or JSON.")] = None,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", show_default="this folder")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Work in a new, empty folder.")] = False,
    attach: Annotated[Many, typer.Option(metavar="FILE", help="A file to put in the workspace. Repeatable.")] = None,
    agent: Annotated[str | None, typer.Option(show_default="default")] = None,
    model: Annotated[str | None, typer.Option(show_default="the agent's")] = None,
    fallback: Annotated[Many, typer.Option(metavar="MODEL", help="Stands in during an outage. Repeatable.")] = None,
    network: Annotated[bool, typer.Option("--network", help="Let the job reach the internet.")] = False,
    editable: Annotated[Many, typer.Option(metavar="GLOB", help="Tests that the job may change.")] = None,
    protect: Annotated[Many, typer.Option(metavar="GLOB", help="More files that it may not change.")] = None,
    require_approval: Annotated[Many, typer.Option(metavar="TOOL", help="Ask before each call of it.")] = None,
    secret: Annotated[Many, typer.Option(metavar="NAME", help="Give a stored secret to its commands.")] = None,
    usd: Annotated[float | None, typer.Option(help="The budget in dollars.", show_default="20")] = None,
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
    from perdure.client.connection import validated
    from perdure.schema.jobs import JobSpec
    from perdure_cli.progress import conclude, follow

    fields = _from_file(goal, file)
    if fresh and workspace:
        raise Invalid("give --workspace or --fresh, not both")
    if fresh or workspace or "workspace" not in fields:
        fields["workspace"] = None if fresh else str((workspace or Path()).expanduser().resolve())
    flags = {"agent": agent, "model": anchored(model, Path()), "network": network, "critic": critic}
    flags["fallback"] = [anchored(name, Path()) for name in fallback or []]
    fields |= {name: value for name, value in flags.items() if value}
    commands: list[dict[str, Any]] = [{"kind": "command", "command": command} for command in check or []]
    commands += [{"kind": "command", "command": command, "hidden": True} for command in hidden_check or []]
    lists = {"checks": commands, "editable": editable, "protect": protect, "require_approval": require_approval}
    validated(JobSpec, fields)
    for name, more in (lists | {"secrets": secret, "barriers": barriers_of(barrier)}).items():
        fields[name] = [*fields.get(name, []), *(more or [])]
    limits = {name: value for name, value in {"usd": usd, "cycles": cycles}.items() if value is not None}
    spec = validated(JobSpec, fields | {"budget": fields.get("budget", {}) | limits})

    job = with_client(lambda client: _submit(client, spec, attach or [], detach), starts_work=True)
    if detach:
        print(as_json(job) if json else job.id)
        return
    try:
        job = with_client(lambda client: client.wait(job.id) if json else follow(client, job))
    except KeyboardInterrupt:
        with_client(lambda client: client.pause(job.id))
        remark(f"\nPaused. Go on with `perdure resume {job.id} --watch`, or end it with `perdure cancel {job.id}`.")
        raise typer.Exit(2) from None
    conclude(job, json)


def anchored(model: Any, folder: Path) -> Any:
    """A script's path, made one that the worker can follow."""
    if isinstance(model, str) and model.startswith("scripted:") and (script := model.removeprefix("scripted:")):
        return f"scripted:{(folder / Path(script).expanduser()).resolve()}"
    return model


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


def relative_to(file: Path, job: dict[str, Any]) -> dict[str, Any]:
    """The paths in a file count from its folder."""
    if isinstance(job.get("workspace"), str):
        job["workspace"] = str((file.parent / Path(job["workspace"]).expanduser()).resolve())
    if "model" in job:
        job["model"] = anchored(job["model"], file.parent)
    return job


async def _submit(client: "Client", spec: "JobSpec", attach: list[str], detach: bool) -> "Job":
    from perdure_cli.progress import state_of, ways_on

    if spec.workspace and (holder := await client.holder(spec.workspace)):
        remark(f"Job {holder.id} ({state_of(holder)}) holds {holder.workspace}, and a folder has one job at a time.")
        remark(ways_on(holder))
        if holder.settled and not detach:
            remark("Nothing was submitted. With --detach, this job would wait in line.")
            raise typer.Exit(2)
    return await client.submit(spec, attach=attach, **await from_this_shell(client, spec))


async def from_this_shell(client: "Client", spec: "JobSpec") -> dict[str, Any]:
    """What this shell has set should hold, whichever shell started the service."""
    from perdure.settings import load_settings

    extra: dict[str, Any] = {}
    if client.connection.is_local:
        settings = load_settings()
        extra["path"] = spec.path or os.environ.get("PATH")
        if not spec.model and "model" in settings.model_fields_set and not (await client.agents.get(spec.agent)).model:
            extra["model"] = anchored(settings.model, Path())
    return extra

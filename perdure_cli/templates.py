"""The job inside a schedule or a hook, from a file and from flags."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.errors import Invalid
from perdure_cli.run import Many, anchored, from_this_shell, relative_to

if TYPE_CHECKING:
    from perdure.client import Client

File = Annotated[Path | None, typer.Option("--file", "-f", help="Its fields as TOML, YAML or JSON.")]
Checks = Annotated[Many, typer.Option("--check", metavar="CMD", help="A command that must succeed. Repeatable.")]
Folder = Annotated[Path | None, typer.Option("--workspace", metavar="DIR", show_default="a new folder each time")]
Network = Annotated[bool, typer.Option("--network", help="Let each job reach the internet.")]
Secrets = Annotated[Many, typer.Option("--secret", metavar="NAME", help="Give a stored secret to its commands.")]
Usd = Annotated[float | None, typer.Option("--usd", help="Each job's budget in dollars.", show_default="20")]


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None and value is not False}


def document(
    file: Path | None, *, checks: Many, workspace: Path | None, model: str | None, usd: float | None, **flags: Any
) -> dict[str, Any]:
    """The file's fields, with the flags laid over its `job`."""
    from perdure.documents import read_document

    fields = read_document(file) if file else {}
    job = fields.get("job", {})
    if not (isinstance(job, dict) and isinstance(job.get("budget", {}), dict)):
        raise Invalid("it and its budget must be tables of fields", "job")
    job = (relative_to(file, job) if file else job) | given(
        checks=checks and [{"kind": "command", "command": command} for command in checks],
        workspace=workspace and str(workspace.expanduser().resolve()),
        model=anchored(model, Path()),
        budget=None if usd is None else job.get("budget", {}) | {"usd": usd},
        **flags,
    )
    return fields | {"job": job} if job else fields


async def completed(client: "Client", spec: Any) -> dict[str, Any]:
    """Its jobs are to run as `perdure run` would run them from here."""
    if spec.job is None:
        return dict(spec)
    return dict(spec) | {"job": spec.job.model_copy(update=await from_this_shell(client, spec.job))}

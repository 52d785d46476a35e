"""From a command line to a job's fields: paths made absolute, this shell's settings, and shared options."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perdure.errors import Invalid
from perdure.models.names import anchored

if TYPE_CHECKING:
    from perdure.client import Client
    from perdure.schema.jobs import JobSpec
    from perdure.schema.schedules import ScheduleSpec
    from perdure.schema.webhooks import HookSpec

Many = list[str] | None
Checks = Annotated[Many, typer.Option(metavar="CMD", help="A command that must succeed. Repeatable.")]
Secrets = Annotated[Many, typer.Option(metavar="NAME", help="Give a stored secret to its commands.")]
Approvals = Annotated[Many, typer.Option(metavar="TOOL", help="Ask before each call of it.")]
Network = Annotated[bool, typer.Option("--network", help="Let it reach the internet.")]
Usd = Annotated[float | None, typer.Option(help="The job's budget in dollars.", show_default="20")]
AgentName = Annotated[str | None, typer.Option(show_default="default")]
ModelName = Annotated[str | None, typer.Option(show_default="the agent's")]
FieldsFile = Annotated[Path | None, typer.Option("--file", "-f", help="Its fields as TOML, YAML or JSON.")]


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None and value is not False}


def relative_to(file: Path, job: dict[str, Any]) -> dict[str, Any]:
    """The paths in a file count from its folder."""
    if isinstance(job.get("workspace"), str):
        job["workspace"] = str((file.parent / Path(job["workspace"]).expanduser()).resolve())
    if "model" in job:
        job["model"] = anchored(job["model"], file.parent)
    if isinstance(job.get("fallback"), list):
        job["fallback"] = [anchored(name, file.parent) for name in job["fallback"]]
    return job


async def from_this_shell(client: "Client", spec: "JobSpec") -> dict[str, Any]:
    """What this shell has set should hold, whichever shell started the service."""
    from perdure.settings import load_settings

    extra: dict[str, Any] = {}
    if client.connection.is_local:
        settings = load_settings()
        extra["path"] = spec.path or os.environ.get("PATH")
        if not spec.model and "model" in settings.model_fields_set and not (await client.agents.get(spec.agent)).model:
            extra["model"] = anchored(settings.model)
    return extra


async def with_this_shell(client: "Client", spec: "ScheduleSpec | HookSpec") -> dict[str, Any]:
    """Its fields, so that its jobs run as `perdure run` would run them from here."""
    if spec.job is None:
        return dict(spec)
    return dict(spec) | {"job": spec.job.model_copy(update=await from_this_shell(client, spec.job))}


@dataclass(frozen=True)
class JobOptions:
    """The job that a schedule or a hook starts."""

    goal: Annotated[str | None, typer.Argument(help="What each job is to achieve.")] = None
    file: FieldsFile = None
    check: Checks = None
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", show_default="a new folder each time")] = None
    agent: AgentName = None
    model: ModelName = None
    network: Network = False
    secret: Secrets = None
    usd: Usd = None

    def fields(self) -> dict[str, Any]:
        """The file's, with the flags laid over its `job`."""
        from perdure.client.connection import as_checks
        from perdure.documents import read_document

        fields = read_document(self.file) if self.file else {}
        job = fields.get("job", {})
        if not (isinstance(job, dict) and isinstance(job.get("budget", {}), dict)):
            raise Invalid("it and its budget must be tables of fields", "job")
        job = relative_to(self.file, job) if self.file else job
        job |= given(
            goal=self.goal,
            checks=self.check and as_checks(self.check),
            workspace=self.workspace and str(self.workspace.expanduser().resolve()),
            agent=self.agent,
            model=anchored(self.model),
            network=self.network,
            secrets=self.secret,
            budget=None if self.usd is None else job.get("budget", {}) | {"usd": self.usd},
        )
        return fields | {"job": job} if job else fields


def with_job_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so this shows it `JobOptions`' fields in place of the parameter `job`."""
    options, own = inspect.signature(JobOptions).parameters, inspect.signature(command).parameters

    @wraps(command)
    def gather(**values: Any) -> None:
        job = JobOptions(**{name: values.pop(name) for name in options})
        command(job=job, **values)

    spread = [each for name in own for each in (options.values() if name == "job" else [own[name]])]
    gather.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gather.__annotations__ = {each.name: each.annotation for each in spread}
    return gather

"""Making sure that a job could run, and choosing where, before anything is written."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from perdure.branches.points import Point, between_cycles
from perdure.control import regulators
from perdure.errors import Conflict, Invalid, NotFound
from perdure.extensions import probes
from perdure.home import Home
from perdure.models.registry import validate_name
from perdure.schema.branches import ForkSpec
from perdure.schema.checks import Check, JudgeCheck
from perdure.schema.jobs import JobSpec
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import (
    Database,
    agents,
    branches,
    jobs,
    lore,
    workers,
)
from perdure.workspace import refuse_exposure


@dataclass(frozen=True)
class Draft:
    """A job that is in order, and does not exist yet."""

    id: str
    spec: JobSpec
    place: jobs.Placement


class Drafts:
    def __init__(self, settings: Settings, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault
        self._home = Home(settings)
        self.host = self._home.host()

    async def make(self, spec: JobSpec) -> Draft:
        await self._vault.refresh(self._database)
        spec, _ = self._vault.mask.scrub(spec)
        if spec.model:
            validate_name(spec.model)
        for model in spec.fallback or ():
            validate_name(model, "fallback")
        if spec.conversation and (spec.team or spec.world or spec.visit):
            raise Invalid("neither a team nor a job in a world can be one", "conversation")
        validate_checks([*spec.checks, *(check for item in spec.items for check in item.checks)])
        probes.validate(spec.senses)
        require_secrets(self._vault, [*spec.secrets, *(spec.visit.secrets if spec.visit else ())])
        if spec.record:
            regulators.vet((await agents.get(self._database, spec.agent)).regulator, spec.record)
        for member in spec.team.members if spec.team else ():
            try:
                await agents.get(self._database, member)
            except NotFound as error:
                raise Invalid(f"{error}; make it with `perdure agent set {member}`", "members") from None
        job = secrets.token_hex(6)
        return Draft(job, spec, await self._place(job, spec))

    async def vet(self, spec: JobSpec) -> None:
        """Refuse now a job that is to be submitted later, and could not be."""
        if spec.conversation:
            raise Invalid("it would wait for a person who does not know of it", "job.conversation")
        try:
            await self.make(spec)
            await agents.get(self._database, spec.agent)
        except Invalid as error:
            raise Invalid(error.cause, f"job.{error.field}" if error.field else "job") from None
        except NotFound as error:
            raise Invalid(str(error), "job.agent") from None

    async def of_fork(self, source: str, change: ForkSpec) -> tuple[Draft, Point]:
        origin, cycle = await jobs.get(self._database, source), change.cycle
        if cycle is None and (rewinds := [each for each in origin.rewinds if not each.trouble]):
            cycle = rewinds[-1].to if rewinds[-1].at == origin.cycles else None
        spec = await branches.spec(self._database, source)
        if spec.visit:  # The fork would find what its source has saved since, and pass the check with it.
            raise Conflict(f"job {source} cannot be forked, since its web app's data cannot be copied; submit it anew")
        point = await between_cycles(self._database, source, cycle)
        rules = await lore.binding(self._database, origin.agent, origin.workspace, source)
        changed = {
            "workspace": None,
            "host": origin.host,
            "model": change.model or spec.model,
            "budget": origin.budget.model_copy(update=change.budget.model_dump(exclude_none=True)),
            "lore": [rule.text for rule in rules if rule.reach == "job"],
        }
        return await self.make(spec.model_copy(update=changed)), point

    async def _place(self, job: str, spec: JobSpec) -> jobs.Placement:
        host = spec.host or (self.host if spec.workspace else await workers.any_host(self._database, self.host))
        home = self._home.path if host == self.host else await workers.home_of(self._database, host)
        if home is None:
            raise Invalid(f"no worker has run on host {host}", "host")
        if spec.workspace is None:
            return jobs.Placement(host, home / "workspaces" / job, True, home / "jobs" / job)

        workspace = Path(spec.workspace)
        if host == self.host:  # Elsewhere, the worker makes the same tests before each attempt.
            try:
                workspace = workspace.resolve(strict=True)
            except (OSError, RuntimeError):
                raise Invalid(f"there is no folder {workspace} on host {host}", "workspace") from None
            if not workspace.is_dir():
                raise Invalid(f"{workspace} is not a folder", "workspace")
            refuse_exposure(workspace, home)
        return jobs.Placement(host, workspace, False, home / "jobs" / job)


def validate_checks(checks: list[Check]) -> None:
    probes.validate(checks)
    for check in checks:
        if isinstance(check, JudgeCheck) and check.model:
            validate_name(check.model)


def require_secrets(vault: Vault, names: list[str]) -> None:
    for name in names:
        if name not in vault.values:
            raise Invalid(f"there is no secret {name}; store it with `perdure secret set {name}`", "secrets")

"""Accepting a job: where it will run, its row, and then its workflow."""

import hashlib
import json
import secrets
from pathlib import Path

from api.service import Caller, Service
from perdure.errors import Invalid
from perdure.models.registry import validate_name
from perdure.schema.checks import Check, JudgeCheck
from perdure.schema.jobs import JobSpec
from perdure.store import jobs, workers
from perdure.store.queue import Listing
from perdure.workspace import refuse_exposure


async def submit(caller: Caller, spec: JobSpec, key: str | None = None) -> str:
    """Returns the job's id. Nothing is created unless all is in order."""
    service = caller.service
    fingerprint = hashlib.sha256(json.dumps(spec.model_dump(mode="json"), sort_keys=True).encode()).hexdigest()
    if key and (earlier := await jobs.submitted(service.database, key, fingerprint)):
        return earlier

    spec = await service.masked(spec)
    _validate(caller, spec)
    await service.dispatcher.require_temporal()
    job = secrets.token_hex(6)
    place = await _place(service, job, spec)
    async with service.database.transaction() as transaction:
        created = await jobs.create(transaction, job, spec, place, key, fingerprint)
        if created != job:
            return created
        await caller.audit(transaction, "job.submit", job, agent=spec.agent, secrets=spec.secrets, network=spec.network)
    await service.dispatcher.enlist(spec.agent, [Listing(job, spec.agent, place.host, spec.goal)])
    return job


def _validate(caller: Caller, spec: JobSpec) -> None:
    if spec.model:
        validate_name(spec.model)
    validate_checks([*spec.checks, *(check for item in spec.items for check in item.checks)])
    if spec.secrets:
        caller.require("admin", "granting a secret")
        require_secrets(caller.service, spec.secrets)


def validate_checks(checks: list[Check]) -> None:
    for check in checks:
        if isinstance(check, JudgeCheck) and check.model:
            validate_name(check.model)


def require_secrets(service: Service, names: list[str]) -> None:
    for name in names:
        if name not in service.vault.values:
            raise Invalid(f"there is no secret {name}; store it with `perdure secret set {name}`", "secrets")


async def _place(service: Service, job: str, spec: JobSpec) -> jobs.Placement:
    host = spec.host or (service.host if spec.workspace else await workers.any_host(service.database, service.host))
    home = service.home.path if host == service.host else await workers.home_of(service.database, host)
    if home is None:
        raise Invalid(f"no worker has run on host {host}", "host")
    if spec.workspace is None:
        return jobs.Placement(host, home / "workspaces" / job, True, home / "jobs" / job)

    workspace = Path(spec.workspace)
    if host == service.host:  # Elsewhere, the worker makes the same tests before each attempt.
        try:
            workspace = workspace.resolve(strict=True)
        except (OSError, RuntimeError):
            raise Invalid(f"there is no folder {workspace} on host {host}", "workspace") from None
        if not workspace.is_dir():
            raise Invalid(f"{workspace} is not a folder", "workspace")
        refuse_exposure(workspace, home)
    return jobs.Placement(host, workspace, False, home / "jobs" / job)

"""Accepting a job from a caller, who may ask only for what their scope allows."""

from api.service import Caller
from perdure.schema.jobs import JobSpec


async def submit(caller: Caller, spec: JobSpec, key: str | None = None) -> str:
    """Returns the job's id."""
    authorise(caller, spec)
    return await caller.service.intake.submit(spec, caller.name, key)


def authorise(caller: Caller, spec: JobSpec) -> None:
    if spec.secrets:
        caller.require("admin", "granting a secret")

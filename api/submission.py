"""Accepting a job from a caller, who may ask only for what their scope allows."""

from collections.abc import Mapping, Sequence

from starlette.datastructures import UploadFile

from api.service import Caller
from perdure import attachments
from perdure.schema.jobs import JobSpec


async def submit(caller: Caller, spec: JobSpec, key: str | None = None, files: Mapping[str, bytes] = {}) -> str:
    """Returns the job's id."""
    authorise(caller, spec)
    return await caller.service.intake.submit(spec, caller.name, key, files)


async def attached(uploads: Sequence[UploadFile]) -> dict[str, bytes]:
    return attachments.by_name([(upload.filename or "", await upload.read()) for upload in uploads])


def authorise(caller: Caller, spec: JobSpec) -> None:
    if spec.secrets:
        caller.require("admin", "granting a secret")

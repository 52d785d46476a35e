"""Submitting a job, sending it a message, and waiting for it."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from starlette.datastructures import UploadFile

from api.feeds import LOOK_AGAIN_SECONDS
from api.service import Caller
from perdure import attachments
from perdure.journal import messages as m
from perdure.schema.jobs import Job, JobSpec
from perdure.store import family, jobs


async def submit(caller: Caller, spec: JobSpec, key: str | None = None, files: Mapping[str, bytes] = {}) -> str:
    """Returns the job's id."""
    authorise(caller, spec)
    return await caller.service.intake.submit(spec, caller.name, key, files)


async def attached(uploads: Sequence[UploadFile]) -> dict[str, bytes]:
    return attachments.by_name([(upload.filename or "", await upload.read()) for upload in uploads])


def authorise(caller: Caller, spec: JobSpec) -> None:
    if spec.secrets:
        caller.require("admin", "granting a secret")
    if spec.visit:  # Its browser runs outside the sandbox, and can reach the host's own ports.
        caller.require("admin", "a visit to a web app")


async def send(caller: Caller, job: str, message: m.Message) -> Job:
    """The row is the message. The signal that follows only wakes the workflow."""
    message = await caller.service.masked(message)
    async with caller.database.transaction() as transaction:
        told = await family.send(transaction, job, message)
        await caller.audit(
            transaction, f"job.{message.type}", job, **message.model_dump(exclude={"type", "by", *message.unaudited})
        )
    await caller.service.dispatcher.alert(told, cancel=isinstance(message, m.Cancel))
    return await jobs.get(caller.database, job)


async def wait_for(caller: Caller, job: str, seconds: float) -> Job:
    """The job once it is paused, blocked or ended; or as it is after this long."""
    deadline = time.monotonic() + seconds
    with caller.service.changes.of(job) as changed:
        while True:
            changed.clear()
            found = await jobs.get(caller.database, job)
            left = deadline - time.monotonic()
            if found.settled or left <= 0 or caller.service.stop.is_set():
                return found
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), min(left, LOOK_AGAIN_SECONDS))

"""Turning what a person gives a conversation into its mail."""

import asyncio
import base64
import io

from activities.drafts import validate_checks
from api.service import Caller
from perdure.errors import Conflict, Invalid, ToolError
from perdure.journal import messages as m
from perdure.models.conversation import Image
from perdure.schema.conversations import MOST_CHECKS, Aiming, Saying
from perdure.schema.jobs import Job
from perdure.store import jobs, journal
from perdure.workspace.images import picture


async def conversation(caller: Caller, job: str) -> Job:
    found = await jobs.get(caller.database, job)
    if not found.conversation:
        raise Conflict(f"job {job} is not a conversation; steer, pause or cancel it instead")
    if found.ended_at:
        raise Conflict(f"job {job} has ended: it is {found.status}")
    return found


async def said(caller: Caller, job: str, saying: Saying) -> m.Say:
    """Its images are stored with the job, in a form that no provider will refuse."""
    await conversation(caller, job)
    pictures = [await asyncio.to_thread(_picture, text, number) for number, text in enumerate(saying.images)]
    images = [
        Image(media_type=kind, blob=await journal.put_blob(caller.database, job, data)) for kind, data in pictures
    ]
    return m.Say(by=caller.name, text=saying.text, images=images)


async def aimed(caller: Caller, job: str, aiming: Aiming) -> m.Aim:
    found = await conversation(caller, job)
    validate_checks(aiming.checks)
    if not aiming.goal and len(found.checks) + len(aiming.checks) > MOST_CHECKS:
        raise Invalid(f"a goal has at most {MOST_CHECKS} checks", "checks")
    return m.Aim(by=caller.name, goal=aiming.goal, checks=aiming.checks)


def _picture(text: str, number: int) -> tuple[str, bytes]:
    try:
        data = base64.b64decode(text, validate=True)
        return picture(io.BytesIO(data), "it", len(data))[1:]
    except (ValueError, ToolError):
        raise Invalid("must be a whole PNG, JPEG, GIF or WebP file in base64", f"images[{number}]") from None

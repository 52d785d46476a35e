"""Scheduled goals."""

import re
from datetime import datetime
from itertools import islice
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query
from pydantic import BeforeValidator

from activities.schedules.scheduler import Scheduler
from api.actions.jobs import authorise
from api.parameters import Cursor, Id, Limit, NameCursor, NewName
from api.service import Operator, Reader
from perdure.errors import Invalid
from perdure.run import now
from perdure.schema.base import Page
from perdure.schema.schedules import Backfill, Firing, Schedule, ScheduleSpec
from perdure.store import firings, schedules

router = APIRouter(prefix="/v1/schedules", tags=["schedules"])

After = Annotated[datetime | None, BeforeValidator(lambda text: re.sub(r"(:[\d.]+) (\d\d:?\d\d)$", r"\1+\2", text))]
"""An offset's plus sign, typed into a URL as it is, arrives as a space."""


@router.put("/{name}")
async def put_schedule(caller: Operator, name: NewName, spec: ScheduleSpec) -> Schedule:
    """Make a schedule, or replace one. It keeps its history, and stays paused if it is."""
    authorise(caller, spec.job)
    return await Scheduler(caller.service.intake).put(name, spec, caller.name)


@router.get("")
async def list_schedules(caller: Reader, limit: Limit = 100, cursor: NameCursor = None) -> Page[Schedule]:
    return await schedules.search(caller.database, limit, cursor)


@router.get("/{name}")
async def get_schedule(caller: Reader, name: Id) -> Schedule:
    return await schedules.get(caller.database, name)


@router.delete("/{name}", status_code=204)
async def delete_schedule(caller: Operator, name: Id) -> None:
    """With its history. Its jobs go on."""
    await Scheduler(caller.service.intake).delete(name, caller.name)


@router.get("/{name}/preview")
async def preview_schedule(
    caller: Reader, name: Id, after: After = None, count: Annotated[int, Query(ge=1, le=1000)] = 5
) -> Page[datetime]:
    """Its next times, in UTC. An `after` with no offset is in the schedule's time zone."""
    schedule, after = await schedules.get(caller.database, name), after or now()
    if not 1970 < after.year < 3000:
        raise Invalid("must be between the years 1971 and 2999", "after")
    moment = after if after.tzinfo else after.replace(tzinfo=ZoneInfo(schedule.timezone))
    return Page(items=list(islice(schedule.timing.after(moment), count)))


@router.post("/{name}/pause")
async def pause_schedule(caller: Operator, name: Id) -> Schedule:
    """No more runs start. One under way goes on."""
    return await Scheduler(caller.service.intake).set_paused(name, True, caller.name)


@router.post("/{name}/resume")
async def resume_schedule(caller: Operator, name: Id) -> Schedule:
    """From its next time on."""
    return await Scheduler(caller.service.intake).set_paused(name, False, caller.name)


@router.post("/{name}/run")
async def run_schedule(caller: Operator, name: Id) -> Firing:
    """Run it now, even if it is paused, exactly as its clock would: with its grants, precheck and overlap policy."""
    return (await Scheduler(caller.service.intake).run_now(name, caller.name))[0]


@router.post("/{name}/backfill")
async def backfill_schedule(caller: Operator, name: Id, span: Backfill) -> Page[Firing]:
    """Run the times in a span that have had no run, oldest first and one at a time."""
    return Page(items=await Scheduler(caller.service.intake).backfill(name, span, caller.name))


@router.get("/{name}/history")
async def read_schedule_history(caller: Reader, name: Id, limit: Limit = 100, cursor: Cursor = None) -> Page[Firing]:
    """Every run, skip and miss, newest first."""
    return await firings.history(caller.database, name, limit, cursor)

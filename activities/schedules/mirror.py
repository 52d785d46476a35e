"""A schedule's twin in Temporal. It only rings: Postgres says what is due, so a ring too many does nothing."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cronsim import CronSim
from temporalio import client as temporal
from temporalio.service import RPCError, RPCStatusCode

from activities.dispatch import PATIENCE, TASK_TIMEOUT
from activities.payloads import SHARED_QUEUE
from perdure.errors import Unavailable
from perdure.run import now
from perdure.schedules.times import Timing
from perdure.schema.schedules import Schedule, temporal_schedule_id

HORIZON_DAYS = 3660
"""How far ahead times that a change of the clocks has moved are listed. Each start of a worker renews the list."""


class Sighting(NamedTuple):
    paused: bool | None
    """None if Temporal does not have the schedule's present version."""
    triggers: dict[str, datetime]
    """The latest rings that a person asked Temporal for, by workflow id."""


class Mirror:
    def __init__(self, client: temporal.Client) -> None:
        self._client = client

    async def put(self, schedule: Schedule) -> None:
        name, twin = temporal_schedule_id(schedule.name), _twin(schedule)
        with _reaching():
            async with asyncio.timeout(2 * PATIENCE):
                try:
                    await self._client.create_schedule(name, twin)
                except temporal.ScheduleAlreadyRunningError:
                    await self._client.get_schedule_handle(name).update(lambda _: temporal.ScheduleUpdate(twin))

    async def delete(self, name: str) -> None:
        with _reaching(missing_ok=True):
            async with asyncio.timeout(PATIENCE):
                await self._client.get_schedule_handle(temporal_schedule_id(name)).delete()

    async def look(self, schedule: Schedule) -> Sighting:
        with _reaching(missing_ok=True):
            async with asyncio.timeout(2 * PATIENCE):
                found = await self._client.get_schedule_handle(temporal_schedule_id(schedule.name)).describe()
            current = getattr(found.schedule.action, "id", None) == _ring_id(schedule)
            # A schedule's own times are whole seconds, and nothing else tells them from a trigger.
            triggers = {
                getattr(ring.action, "workflow_id", ""): ring.scheduled_at
                for ring in found.info.recent_actions
                if ring.scheduled_at.microsecond
            }
            return Sighting(found.schedule.state.paused if current else None, triggers)
        return Sighting(None, {})


@contextmanager
def _reaching(*, missing_ok: bool = False) -> Iterator[None]:
    try:
        yield
    except (RPCError, TimeoutError) as error:
        if not (missing_ok and isinstance(error, RPCError) and error.status == RPCStatusCode.NOT_FOUND):
            raise Unavailable(f"Temporal did not take a schedule: {str(error) or 'no answer'}") from None


def _ring_id(schedule: Schedule) -> str:
    return f"ring-{schedule.name}-v{schedule.version}"


def _twin(schedule: Schedule) -> temporal.Schedule:
    return temporal.Schedule(
        action=temporal.ScheduleActionStartWorkflow(
            "RingWorkflow", schedule.name, id=_ring_id(schedule), task_queue=SHARED_QUEUE, task_timeout=TASK_TIMEOUT
        ),
        spec=ringing(schedule.timing, now()),
        # One ring settles all the times that have come, so none need pile up.
        policy=temporal.SchedulePolicy(temporal.ScheduleOverlapPolicy.BUFFER_ONE, timedelta(minutes=1)),
        state=temporal.ScheduleState(f"See `perdure schedule history {schedule.name}`", schedule.state != "active"),
    )


def ringing(timing: Timing, start: datetime) -> temporal.ScheduleSpec:
    """Rings at every due time. Temporal's own cron differs on days of the month and of the week, so is not used."""
    if timing.every_seconds:
        return temporal.ScheduleSpec(intervals=[temporal.ScheduleIntervalSpec(timedelta(seconds=timing.every_seconds))])
    assert timing.cron is not None
    cron = CronSim(timing.cron, start.astimezone(ZoneInfo(timing.timezone)))
    daily = temporal.ScheduleCalendarSpec(
        minute=_ranges(cron.minutes), hour=_ranges(cron.hours), month=_ranges(cron.months), comment=timing.cron[:200]
    )
    # Temporal has no "last day" or "second Monday", so it rings on each day that could be one.
    days = _ranges(day for given in cron.days for day in ([given] if given > 0 else range(26, 32)))
    weekdays = _ranges((day[0] if isinstance(day, tuple) else day) % 7 for day in cron.weekdays)
    if cron.day_and:
        calendars = [replace(daily, day_of_month=days, day_of_week=weekdays)]
    else:
        calendars = [replace(daily, day_of_month=days), replace(daily, day_of_week=weekdays)]
    if cron.fixup_tz:  # It names fixed times of day.
        calendars += [_once(local) for local in _moved(timing, cron, start)]
    return temporal.ScheduleSpec(calendars=calendars, time_zone_name=timing.timezone)


def _moved(timing: Timing, cron: CronSim, start: datetime) -> Iterator[datetime]:
    """The local times that stand in for those which the clocks jump over, and which Temporal would skip."""
    zone = ZoneInfo(timing.timezone)
    for day, following in pairwise(start + timedelta(days=days) for days in range(-1, HORIZON_DAYS)):
        if day.astimezone(zone).utcoffset() != following.astimezone(zone).utcoffset():
            for due_at in takewhile(following.__ge__, timing.after(day)):
                if (local := due_at.astimezone(zone)).hour not in cron.hours or local.minute not in cron.minutes:
                    yield local


def _once(local: datetime) -> temporal.ScheduleCalendarSpec:
    minute, hour, day, month, year = (_ranges([getattr(local, u)]) for u in ("minute", "hour", "day", "month", "year"))
    return temporal.ScheduleCalendarSpec(
        minute=minute, hour=hour, day_of_month=day, month=month, year=year, comment="the clocks go forward"
    )


def _ranges(values: Iterable[int]) -> list[temporal.ScheduleRange]:
    ranges: list[temporal.ScheduleRange] = []
    for value in sorted(set(values)):
        start = ranges.pop().start if ranges and ranges[-1].end == value - 1 else value
        ranges.append(temporal.ScheduleRange(start, value))
    return ranges

"""All that can be done with a schedule, by a person, by its twin in Temporal, or by the keeper."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, takewhile

from temporalio import activity

from activities.heartbeat import heartbeating
from activities.intake import Intake
from activities.schedules import firing
from activities.schedules.mirror import Mirror, Sighting
from perdure.errors import Invalid, NotFound, Unavailable
from perdure.run import now
from perdure.schedules.reckoning import Due
from perdure.schema.schedules import MAX_BACKFILL, Backfill, Firing, Schedule, ScheduleSpec, ScheduleState
from perdure.store import access, firings, schedules

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._database = intake.database
        self._mirror = Mirror(intake.dispatcher.client)

    async def put(self, name: str, spec: ScheduleSpec, by: str) -> Schedule:
        """A paused schedule stays paused, and one whose timing is unchanged loses no time that has come."""
        await self._intake.drafts.vet(spec.job)
        spec, _ = self._intake.vault.mask.scrub(spec)
        async with self._database.transaction() as transaction:
            state: ScheduleState = "active"
            next_at = spec.timing.next_after(now())
            with suppress(NotFound):
                before = await schedules.get(transaction, name, lock=True)
                if all(getattr(before, field) == value for field, value in spec):
                    return before
                if before.state == "paused":
                    state, next_at = "paused", None
                elif before.timing == spec.timing:
                    next_at = before.next_at or next_at
            await schedules.put(transaction, name, spec, state, next_at)
            await access.audit(transaction, by, "schedule.put", name, spec=spec)
        return await self.mirror(name)

    async def set_paused(self, name: str, paused: bool, by: str, *, if_version: int | None = None) -> Schedule:
        """The times that pass during a pause are not owed."""
        async with self._database.transaction() as transaction:
            before = await schedules.get(transaction, name, lock=True)
            if if_version in (None, before.version) and (paused or before.state != "active"):
                next_at = None if paused else before.timing.next_after(now())
                await schedules.set_state(transaction, name, "paused" if paused else "active", next_at)
                await access.audit(transaction, by, "schedule.pause" if paused else "schedule.resume", name)
        return await self.mirror(name)

    async def delete(self, name: str, by: str) -> None:
        """Its jobs go on."""
        async with self._database.transaction() as transaction:
            await schedules.delete(transaction, name)
            await access.audit(transaction, by, "schedule.delete", name)
        with suppress(Unavailable):  # A twin that is left behind deletes itself at its next ring.
            await self._mirror.delete(name)

    async def run_now(self, name: str, by: str, at: datetime | None = None) -> list[Firing]:
        return await self._add(name, [Due(at or now(), "manual")], by, "schedule.run")

    async def backfill(self, name: str, span: Backfill, by: str) -> list[Firing]:
        """Run the past times that have had no run, one after another."""
        if not 1970 < span.start.year <= span.end.year < 9000 or span.start > min(span.end, now()):
            raise Invalid("must be in the past, after 1970, and not after the end", "start")
        timing = (await schedules.get(self._database, name)).timing
        times = takewhile(min(span.end, now()).__ge__, timing.after(span.start - timedelta(microseconds=1)))
        dues = [Due(due_at, "backfill") for due_at in islice(times, MAX_BACKFILL + 1)]
        if len(dues) > MAX_BACKFILL:
            raise Invalid(f"the span holds more than {MAX_BACKFILL:,} times; give a shorter one", "end")
        return await self._add(name, dues, by, "schedule.backfill")

    async def _add(self, name: str, dues: list[Due], by: str, action: str) -> list[Firing]:
        async with self._database.transaction() as transaction:
            await schedules.get(transaction, name, lock=True)
            added = await firings.add(transaction, name, dues)
            await access.audit(transaction, by, action, name, firings=len(added))
        await self.settle(name)
        return await firings.get(self._database, added)

    @activity.defn
    async def ring(self, name: str) -> None:
        info = activity.info()
        with heartbeating():
            try:
                # By Temporal's clock, so that a worker whose own is behind does not find nothing due.
                await self.tick(name, max(info.started_time, now()), info.workflow_id)
            except NotFound:
                await self._mirror.delete(name)

    async def tick(self, name: str, moment: datetime, ring: str | None = None) -> None:
        schedule, twin = await self._heed_twin(name)
        if await firing.finish_if_passed(self._intake, name) or twin.paused is None:
            schedule = await self.mirror(name)
        await firing.record_due(self._intake, schedule, moment)
        await firing.start_waiting(self._intake, name, moment)
        if ring and ring in twin.triggers:
            await self.run_now(name, "temporal", twin.triggers[ring])

    async def renew(self, name: str) -> None:
        await self._heed_twin(name)
        await self.mirror(name)

    async def _heed_twin(self, name: str) -> tuple[Schedule, Sighting]:
        """Someone may have paused or unpaused the schedule in Temporal."""
        schedule = await schedules.get(self._database, name)
        twin = await self._mirror.look(schedule)
        if twin.paused is not None and twin.paused != (schedule.state != "active"):
            schedule = await self.set_paused(name, twin.paused, "temporal", if_version=schedule.version)
        return schedule, twin

    async def settle(self, name: str) -> None:
        if await firing.finish_if_passed(self._intake, name):
            await self.mirror(name)
        await firing.start_waiting(self._intake, name, now())

    async def mirror(self, name: str) -> Schedule:
        schedule = await schedules.get(self._database, name)
        try:
            await self._mirror.put(schedule)
            if not await schedules.mark_mirrored(self._database, name, schedule.version):
                await self._mirror.delete(name)
        except Unavailable as error:
            log.warning("schedule %s will be sent again: %s", name, error)
        return schedule

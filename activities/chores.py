"""What schedules and notifications are owed: done at once when Postgres says so, and made good by the keeper."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from activities.intake import Intake
from activities.notifications import Courier
from activities.schedules.scheduler import Scheduler
from perdure.errors import NotFound, Unavailable
from perdure.run import now
from perdure.store import notifications, schedules
from perdure.store.changes import Changes

BATCH = 50

log = logging.getLogger(__name__)


class Chores:
    def __init__(self, intake: Intake) -> None:
        self._database = intake.database
        self._scheduler = Scheduler(intake)
        self._courier = Courier(intake)
        self.activities: list[Callable[..., Any]] = [self._scheduler.ring, self._courier.post]

    async def rebuild(self) -> None:
        """Temporal may have lost everything."""
        await schedules.doubt_mirrors(self._database)
        await notifications.owe_all(self._database)

    async def sweep(self) -> None:
        for name in await schedules.overdue(self._database, 10 * BATCH):
            await _alone(self._scheduler.tick(name, now()))
        await self._catch_up()

    async def listen(self) -> None:
        """Runs until cancelled. It only saves the wait for the next sweep."""
        changes = Changes(self._database.url, "perdure_chores")
        with changes.of("chores") as owed:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(changes.listen())
                while await owed.wait():
                    owed.clear()
                    await _alone(self._catch_up())

    async def _catch_up(self) -> None:
        await self._courier.send_off()
        for name in await schedules.unsettled(self._database):
            await _alone(self._scheduler.settle(name))
        for name in await schedules.unmirrored(self._database, BATCH):
            await _alone(self._scheduler.renew(name))


async def _alone(chore: Awaitable[object]) -> None:
    """One that fails stays owed, and must not hold up the rest."""
    try:
        with suppress(NotFound, Unavailable):
            await chore
    except Exception:
        log.exception("a schedule or notification will be looked at again")

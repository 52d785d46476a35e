"""The client's part for schedules."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.schedules import Backfill, Firing, Schedule, ScheduleSpec


@dataclass(frozen=True)
class Schedules:
    _connection: Connection

    async def put(self, name: str, /, **fields: Any) -> Schedule:
        """Make a schedule, or replace one. `fields` are those of `ScheduleSpec`."""
        return await self._connection.call(Schedule, "PUT", route("schedules", name), validated(ScheduleSpec, fields))

    async def get(self, name: str) -> Schedule:
        return await self._connection.call(Schedule, "GET", route("schedules", name))

    def list(self) -> AsyncIterator[Schedule]:
        return self._connection.pages(Page[Schedule], route("schedules"))

    async def delete(self, name: str) -> None:
        await self._connection.send("DELETE", route("schedules", name))

    async def preview(self, name: str, *, after: datetime | None = None, count: int = 5) -> Sequence[datetime]:
        path, since = route("schedules", name, "preview"), after and after.isoformat()
        return (await self._connection.call(Page[datetime], "GET", path, after=since, count=count)).items

    async def pause(self, name: str) -> Schedule:
        return await self._connection.call(Schedule, "POST", route("schedules", name, "pause"))

    async def resume(self, name: str) -> Schedule:
        return await self._connection.call(Schedule, "POST", route("schedules", name, "resume"))

    async def run(self, name: str) -> Firing:
        """Run it now. The firing has a `job`, or says why not."""
        return await self._connection.call(Firing, "POST", route("schedules", name, "run"))

    async def backfill(self, name: str, start: datetime, end: datetime) -> Sequence[Firing]:
        span = validated(Backfill, {"start": start, "end": end})
        return (await self._connection.call(Page[Firing], "POST", route("schedules", name, "backfill"), span)).items

    def history(self, name: str) -> AsyncIterator[Firing]:
        """Newest first."""
        return self._connection.pages(Page[Firing], route("schedules", name, "history"))

"""Running a self-written tool's tests because a person asked. What they find goes to Postgres."""

from contextlib import suppress

from temporalio import activity

from activities.heartbeat import heartbeating
from perdure.errors import NotFound
from perdure.runtime import Runtime
from perdure.tools.own.trial import try_apart


class TrialActivities:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @activity.defn
    async def try_tool(self, version: int) -> None:
        with heartbeating(), suppress(NotFound):
            await self._runtime.vault.refresh(self._runtime.database)
            await try_apart(self._runtime, version)

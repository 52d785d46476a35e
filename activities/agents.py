"""An agent's activities."""

from contextlib import suppress

from temporalio import activity

from activities.dispatch import Dispatcher
from activities.heartbeat import heartbeating
from activities.payloads import Release
from perdure.errors import NotFound
from perdure.store import Database, access, agents, queue


class AgentActivities:
    def __init__(self, database: Database, dispatcher: Dispatcher) -> None:
        self._database = database
        self._dispatcher = dispatcher

    @activity.defn
    async def admit(self, release: Release) -> int:
        """Wake the queued jobs that can now start. Returns how many."""
        with heartbeating():
            if release.paused is not None:
                with suppress(NotFound):
                    async with self._database.transaction() as transaction:
                        await agents.set_paused(transaction, release.agent, release.paused)
                        action = "agent.pause" if release.paused else "agent.resume"
                        await access.audit(transaction, "temporal", action, release.agent)
            admitted = await queue.admit(self._database, release.agent, release.jobs)
            await self._dispatcher.wake(admitted)
            return len(admitted)

"""The activity behind an agent's medium and slow clocks."""

from temporalio import activity

from activities.heartbeat import heartbeating
from activities.payloads import Tick
from perdure import clocks
from perdure.runtime import Runtime


class ClockActivities:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @activity.defn
    async def tick(self, tick: Tick) -> None:
        with heartbeating():
            await clocks.tick(self._runtime, tick.agent, slow=tick.slow)

"""What a Temporal Schedule starts: one look at what is due."""

from temporalio import workflow

from activities.schedules.scheduler import Scheduler
from workflows.policies import LONG


@workflow.defn
class RingWorkflow:
    @workflow.run
    async def run(self, schedule: str) -> None:
        await workflow.execute_activity_method(Scheduler.ring, schedule, summary="start what is due", **LONG)

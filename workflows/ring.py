"""What a Temporal Schedule starts: one look at what is due."""

from temporalio import workflow
from temporalio.common import SearchAttributeKey

from activities.scheduler import Scheduler
from workflows.policies import LONG

_NOMINAL_TIME = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")


@workflow.defn
class RingWorkflow:
    @workflow.run
    async def run(self, schedule: str) -> None:
        at = workflow.info().typed_search_attributes.get(_NOMINAL_TIME)
        if at and at.microsecond:  # A schedule's own times are whole seconds, so someone triggered this one.
            await workflow.execute_activity_method(Scheduler.trigger, args=[schedule, at.isoformat()], **LONG)
        else:
            await workflow.execute_activity_method(Scheduler.ring, schedule, **LONG)

"""One notification's delivery, for as long as it takes."""

from temporalio import workflow

from activities.notifications import Courier
from workflows.policies import LONG


@workflow.defn
class NotificationWorkflow:
    @workflow.run
    async def run(self, notification: str) -> None:
        while pause := await workflow.execute_activity_method(Courier.post, notification, **LONG):
            await workflow.sleep(pause, summary="try again")

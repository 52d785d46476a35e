"""Has a worker test one version of a tool, since only workers have sandboxes."""

from temporalio import workflow

from activities.trials import TrialActivities
from workflows.policies import LONG


@workflow.defn
class TrialWorkflow:
    @workflow.run
    async def run(self, version: int) -> None:
        await workflow.execute_activity_method(TrialActivities.try_tool, version, **LONG)

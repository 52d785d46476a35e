"""Breeds generation after generation, and then examines the winner. It holds only the evolution's id."""

from temporalio import workflow

from activities.evolving import EvolutionActivities
from workflows.policies import LONG


@workflow.defn
class EvolutionWorkflow:
    @workflow.run
    async def run(self, evolution: str) -> None:
        finished = 0
        while await workflow.execute_activity_method(EvolutionActivities.evolve, evolution, **LONG):
            finished += 1
            workflow.set_current_details(f"{finished} generations bred by this run")

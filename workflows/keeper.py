"""The one workflow that keeps Temporal true to Postgres, whatever was lost between them."""

from contextlib import suppress
from typing import Any

from temporalio import workflow

from activities.keeper import KeeperActivities
from activities.payloads import Tuning
from workflows.policies import LONG, history_is_long

SWEEP_SECONDS = 10


@workflow.defn
class KeeperWorkflow:
    def __init__(self) -> None:
        # A keeper that has no past may mean that Temporal has none either.
        self._rebuild = workflow.info().continued_run_id is None

    @workflow.run
    async def run(self, tuning: Tuning) -> None:
        while self._rebuild or not history_is_long(tuning):
            if self._rebuild:
                self._rebuild = False
                await workflow.execute_activity_method(KeeperActivities.rebuild, **LONG)
            if not await workflow.execute_activity_method(KeeperActivities.sweep, **LONG):
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._rebuild, timeout=SWEEP_SECONDS)
        workflow.continue_as_new(tuning)

    @workflow.signal(description="Give every unfinished job a workflow, if it has none.")
    def rebuild(self, *_: Any) -> None:
        self._rebuild = True

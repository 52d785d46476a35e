"""An agent's life in Temporal: it starts its jobs and moves its line. Idle, it waits on a condition."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.exceptions import WorkflowAlreadyStartedError

from activities.agents import AgentActivities
from activities.payloads import Release, Roster, Ticket, host_queue
from perdure.schema.jobs import job_workflow_id
from workflows.job import JobWorkflow
from workflows.policies import BRIEF, history_is_long
from workflows.story import as_text, first_attributes

AT_ONCE = 100
CARRIED = 2000
"""Tickets beyond this would not fit a payload. Their jobs are still owed a start, so the keeper offers them again."""


@workflow.defn
class AgentWorkflow:
    @workflow.init
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._starting = list(roster.starting)
        self._started = roster.jobs_started
        self._released: list[str] = []
        self._line_may_move = False
        self._paused: bool | None = None

    @workflow.run
    async def run(self, roster: Roster) -> None:
        self._line_may_move = workflow.info().continued_run_id is not None
        while self._paused is not None or not history_is_long(roster.tuning):
            await workflow.wait_condition(lambda: bool(self._starting) or self._line_may_move)
            await asyncio.gather(self._start_jobs(), self._move_line())
        workflow.continue_as_new(replace(roster, starting=self._starting[:CARRIED], jobs_started=self._started))

    async def _start_jobs(self) -> None:
        batch, self._starting = self._starting[:AT_ONCE], self._starting[AT_ONCE:]
        await asyncio.gather(*map(self._start, batch))

    async def _start(self, ticket: Ticket) -> None:
        try:
            await workflow.start_child_workflow(
                JobWorkflow.run,
                ticket,
                id=job_workflow_id(ticket.job),
                task_queue=host_queue(ticket.host),
                task_timeout=timedelta(seconds=5),
                # By default, continuing as new would terminate every child.
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
                static_summary=as_text(ticket.goal),
                search_attributes=first_attributes(ticket),
            )
        except WorkflowAlreadyStartedError:
            return
        self._started += 1

    async def _move_line(self) -> None:
        """Who holds a slot is read from Postgres, so no signal that is lost or doubled can upset the count."""
        if not self._line_may_move:
            return
        release = Release(self._roster.agent, self._released, self._paused)
        self._released, self._line_may_move, self._paused = [], False, None
        await workflow.execute_activity_method(AgentActivities.admit, release, summary="move the line", **BRIEF)

    @workflow.signal(description="Start these jobs' workflows.")
    def enlist(self, tickets: list[Ticket]) -> None:
        self._starting += tickets

    @workflow.signal(description="A job has ended, parked or joined the line.")
    def release(self, job: str) -> None:
        self._released.append(job)
        self._line_may_move = True

    @workflow.signal(description="The agent was changed, so its line may move.")
    def wake(self, *_: Any) -> None:
        self._line_may_move = True

    @workflow.signal(description="Stop all of the agent's jobs before their next tool, and start no more.")
    def pause(self, *_: Any) -> None:
        self._paused, self._line_may_move = True, True

    @workflow.signal(description="Let the agent's jobs go on.")
    def resume(self, *_: Any) -> None:
        self._paused, self._line_may_move = False, True

    @workflow.query(description="How many jobs the agent has started.")
    def status(self) -> dict[str, int]:
        return {"jobs_started": self._started, "jobs_starting": len(self._starting)}

"""A job's life in Temporal: it decides when things happen, and knows nothing of what they are."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError, FailureError, WorkflowAlreadyStartedError

from activities.jobs import JobActivities
from activities.payloads import MEDIUM_CYCLES, SHARED_QUEUE, Delivery, Order, Outcome, Ticket, host_queue
from perdure.schema.agents import agent_workflow_id
from perdure.schema.jobs import SETTLED, job_workflow_id
from workflows.policies import BRIEF, LONG, history_is_long
from workflows.story import as_text, first_attributes, headline, progress, show


@workflow.defn
class JobWorkflow:
    @workflow.init
    def __init__(self, ticket: Ticket) -> None:
        self._ticket = ticket
        self._job = ticket.last or Outcome()
        self._orders = list(ticket.orders)
        self._ordered = 0
        self._reported = self._job.cycles
        self._woken = False
        self._cancelled = False

    @workflow.run
    async def run(self, ticket: Ticket) -> Outcome:
        """Each activity says which of four steps comes next. From `park`, a wake or a timer leads to `advance`."""
        courier = asyncio.create_task(self._deliver_orders())
        show(ticket, self._job)
        while self._job.next != "end":
            # Activities are retried for ever, so both mean cancel.
            with suppress(asyncio.CancelledError, ActivityError):
                match self._job.next:
                    case "advance":
                        await self._do(JobActivities.advance)
                    case "verify":
                        await self._do(JobActivities.verify)
                    case "park":
                        await self._park()
            self._heed_cancellation()
            if self._job.next == "advance" and not self._cancelled and history_is_long(ticket.tuning):
                workflow.continue_as_new(replace(ticket, last=self._job, orders=self._orders))
        courier.cancel()
        return self._close()

    def _close(self) -> Outcome:
        """The workflow ends as its job did, so that the Web UI's status is true."""
        if self._job.status == "failed":
            raise ApplicationError(f"see `perdure show {self._ticket.job}`", type="JobFailed", non_retryable=True)
        if self._job.status == "cancelled" and self._cancelled:
            raise asyncio.CancelledError
        return replace(self._job, unreported=self._job.cycles - self._reported)

    async def _do(self, activity: Any) -> None:
        self._woken, summary = False, f"after {progress(self._job)}"
        self._job = await workflow.execute_activity_method(activity, self._ticket.job, summary=summary, **LONG)
        show(self._ticket, self._job)
        if born := self._job.born:
            ticket = replace(self._ticket, last=None, orders=[])
            await asyncio.gather(*(start_job(replace(ticket, **vars(child))) for child in born))
        if self._job.status in SETTLED:
            await self._tell_parent()
        if not (self._job.awaited or self._job.parent):
            return  # The workflow's result tells its agent all that there is to tell.
        if not self._job.has_slot:
            await self._tell_agent("release", self._ticket.job)
        elif self._job.cycles - self._reported >= MEDIUM_CYCLES:
            await self._tell_agent("count")

    async def _tell_agent(self, signal: str, *arguments: str) -> None:
        """Each signal also reports the cycles run since the last, which drive the agent's clocks."""
        cycles, self._reported = self._job.cycles - self._reported, self._job.cycles
        with suppress(FailureError):  # If the agent's workflow is gone, the keeper's sweep moves its line.
            agent = workflow.get_external_workflow_handle(agent_workflow_id(self._ticket.agent))
            await agent.signal(signal, args=[*arguments, cycles])

    async def _tell_parent(self) -> None:
        """That it should look at its children again."""
        if self._job.parent:
            with suppress(FailureError):  # A workflow that the keeper starts anew looks anyway.
                await workflow.get_external_workflow_handle(job_workflow_id(self._job.parent)).signal("wake")

    async def _park(self) -> None:
        """No worker holds anything for a parked job."""
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: self._woken, timeout=self._job.sleep, timeout_summary=headline(self._job)
            )
        if self._job.status == "blocked":
            await self._tell_parent()
        self._job = replace(self._job, next="advance", status="running", reason=None)
        show(self._ticket, self._job)

    def _heed_cancellation(self) -> None:
        """Abandon the activity under way. The next one fences it, finds the order, and ends the job."""
        # Asked, and not caught: a cancel that comes during a signal to another workflow raises nothing.
        if workflow.cancellation_reason() is None or self._cancelled:
            return
        self._cancelled, self._woken = True, False
        self._order("cancel")
        if self._job.next != "end":
            self._job = replace(self._job, next="park", sleep=None)

    async def _deliver_orders(self) -> None:
        """Beside `advance`, so that a raw pause takes hold before the next tool, as the API's does."""
        while True:
            await workflow.wait_condition(lambda: bool(self._orders))
            batch = self._orders[:100]
            summary = ", ".join(order for _, order in batch[:5])
            delivery = Delivery(self._ticket.job, batch)
            # On the shared queue, so that it never waits behind jobs that fill the host's workers.
            await workflow.execute_activity_method(
                JobActivities.deliver, delivery, summary=summary, task_queue=SHARED_QUEUE, **BRIEF
            )
            del self._orders[: len(batch)]
            self._woken = True

    def _order(self, order: Order) -> None:
        self._ordered += 1
        self._orders.append((f"{workflow.info().run_id}:{self._ordered}", order))

    # Signals carry no content, and any input given with one is ignored.

    @workflow.signal(description="Look at the inbox. The API sends this after writing to it.")
    def wake(self, *_: Any) -> None:
        self._woken = True

    @workflow.signal(description="Stop before the next tool or model call.")
    def pause(self, *_: Any) -> None:
        self._order("pause")

    @workflow.signal(description="Go on.")
    def resume(self, *_: Any) -> None:
        self._order("resume")

    @workflow.signal(description="Run one cycle, then pause.")
    def step(self, *_: Any) -> None:
        self._order("step")

    @workflow.query(description="Status, cycle, last tools and spend.")
    def status(self) -> Outcome:
        return self._job


async def start_job(ticket: Ticket, on_done: Callable[[Outcome], None] = lambda _: None) -> bool:
    """As a child of the calling workflow. False if it is already running."""
    try:
        child = await workflow.start_child_workflow(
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
        return False

    def read(ended: "asyncio.Future[Outcome]") -> None:
        """Unread, the end of a job that failed or was cancelled would be logged as an error of ours."""
        if not (ended.cancelled() or ended.exception()):
            on_done(ended.result())

    child.add_done_callback(read)
    return True

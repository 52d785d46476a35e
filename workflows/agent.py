"""An agent's life in Temporal: it starts its jobs, moves its line and ticks its clocks. Idle, it only waits."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ActivityError

from activities.agents import AgentActivities
from activities.clocks import ClockActivities
from activities.payloads import MEDIUM_CYCLES, SLOW_CYCLES, Release, Roster, Tick, Ticket
from workflows.job import start_job
from workflows.policies import BRIEF, OPTIONAL, history_is_long

AT_ONCE = 100
REST_SECONDS = 2
"""Between ticks, so that a burst of jobs shares one."""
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
        self._cycles, self._ticked = roster.cycles, roster.ticked
        self._ticking = False

    @workflow.run
    async def run(self, roster: Roster) -> None:
        self._line_may_move = workflow.info().continued_run_id is not None
        clocks = asyncio.create_task(self._run_clocks())
        while not self._should_renew():
            await workflow.wait_condition(lambda: bool(self._starting) or self._line_may_move or self._should_renew())
            await asyncio.gather(self._start_jobs(), self._move_line())
        clocks.cancel()
        roster = replace(roster, jobs_started=self._started, cycles=self._cycles, ticked=self._ticked)
        workflow.continue_as_new(replace(roster, starting=self._starting[:CARRIED]))

    def _should_renew(self) -> bool:
        return self._paused is None and not self._ticking and history_is_long(self._roster.tuning)

    async def _run_clocks(self) -> None:
        """Beside the line, so that no job waits for a tick, and none fails with one."""
        while True:
            await workflow.wait_condition(lambda: self._is_due(MEDIUM_CYCLES) and not self._should_renew())
            tick = Tick(self._roster.agent, slow=self._is_due(SLOW_CYCLES))
            self._ticked, self._ticking = self._cycles, True
            summary = f"{'slow' if tick.slow else 'medium'} clock at cycle {self._cycles}"
            with suppress(ActivityError):
                await workflow.execute_activity_method(ClockActivities.tick, tick, summary=summary, **OPTIONAL)
            self._ticking = False
            await workflow.sleep(REST_SECONDS)

    def _is_due(self, period: int) -> bool:
        return self._cycles // period > self._ticked // period

    async def _start_jobs(self) -> None:
        batch, self._starting = self._starting[:AT_ONCE], self._starting[AT_ONCE:]
        started = await asyncio.gather(*(start_job(ticket, lambda job: self.count(job.unreported)) for ticket in batch))
        self._started += sum(started)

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
    def release(self, job: str, cycles: int) -> None:
        self._cycles += cycles
        self._released.append(job)
        self._line_may_move = True

    @workflow.signal(description="A job has run this many more cycles.")
    def count(self, cycles: int) -> None:
        self._cycles += cycles

    @workflow.signal(description="The agent was changed, so its line may move.")
    def wake(self, *_: Any) -> None:
        self._line_may_move = True

    @workflow.signal(description="Stop all of the agent's jobs before their next tool, and start no more.")
    def pause(self, *_: Any) -> None:
        self._paused, self._line_may_move = True, True

    @workflow.signal(description="Let the agent's jobs go on.")
    def resume(self, *_: Any) -> None:
        self._paused, self._line_may_move = False, True

    @workflow.query(description="How many jobs the agent has started, and how many cycles they have run.")
    def status(self) -> dict[str, int]:
        return {"jobs_started": self._started, "jobs_starting": len(self._starting), "cycles": self._cycles}

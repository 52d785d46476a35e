"""A job's activities. Each takes the job up from its journal, and reports only where it now stands."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from temporalio import activity

from activities.dispatch import Dispatcher, shortened
from activities.heartbeat import heartbeating
from activities.payloads import Birth, Delivery, Outcome, Step
from activities.tracing import working_for
from perdure.cycle import loop
from perdure.errors import Conflict, Fenced, NotFound, Unavailable
from perdure.journal.entries import Standing
from perdure.journal.messages import ORDERS
from perdure.run import Run, now
from perdure.runtime import Runtime
from perdure.schema.jobs import ENDED
from perdure.store import access, family, queue
from perdure.store.journal import Overtaken
from perdure.workspace import Workspace

ATTEMPTS_BEFORE_GIVING_UP = 5

log = logging.getLogger(__name__)


class JobActivities:
    def __init__(self, runtime: Runtime, dispatcher: Dispatcher) -> None:
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._watches: dict[str, asyncio.Task[None]] = {}

    @activity.defn
    async def advance(self, job: str) -> Outcome:
        return await self._attend(job, partial(loop.advance, seconds=self._runtime.settings.slice_seconds))

    @activity.defn
    async def verify(self, job: str) -> Outcome:
        return await self._attend(job, loop.verify)

    @activity.defn
    async def deliver(self, delivery: Delivery) -> None:
        with heartbeating(), suppress(NotFound, Conflict):
            for key, order in delivery.orders:
                async with self._runtime.database.transaction() as transaction:
                    if told := await family.send(transaction, delivery.job, ORDERS[order](by="temporal"), key):
                        await access.audit(transaction, "temporal", f"job.{order}", delivery.job)
                await self._dispatcher.alert(told[1:], cancel=order == "cancel")

    async def _attend(self, job: str, work: Callable[[Run], Awaitable[None]]) -> Outcome:
        """Temporal retries whatever this raises. A fault that comes every time is put to a person instead."""
        latest: list[Run] = []
        with heartbeating(lambda: _progress(latest)):
            try:
                return await self._attempt(job, work, latest)
            except (Fenced, Unavailable):
                raise
            except Exception as error:
                if activity.info().attempt < ATTEMPTS_BEFORE_GIVING_UP:
                    raise
                log.exception("given up, until a person resumes it")
                return await self._attempt(job, partial(loop.give_up, cause=f"{type(error).__name__}: {error}"), latest)

    async def _attempt(self, job: str, work: Callable[[Run], Awaitable[None]], latest: list[Run]) -> Outcome:
        # The server's clock orders attempts, so a worker that froze before it began cannot take the job back.
        attempt, database = int(activity.info().started_time.timestamp() * 1_000_000), self._runtime.database
        while True:
            try:
                async with working_for(database, job), self._runtime.take_up(job, attempt) as run:
                    latest[:], before = [run], run.facts.standing
                    await work(run)
                    if (after := run.facts.standing) is not before and after.status != "running":
                        log.info("%s", ": ".join(filter(None, (after.status, after.reason or after.outcome))))
            except Overtaken:
                continue
            except NotFound:
                return Outcome(next="end", status="deleted", has_slot=False)
            self._watch_command(run)
            return _outcome(run, awaited=run.facts.standing.status != "done" or await queue.is_awaited(database, job))

    def _watch_command(self, run: Run) -> None:
        """Wake a job as soon as the command that it waits for has ended."""
        job = run.lease.job
        if watch := self._watches.pop(job, None):
            watch.cancel()
        if command := run.facts.standing.command:
            self._watches[job] = asyncio.create_task(self._wake_when_ended(job, run.workspace, command))

    async def _wake_when_ended(self, job: str, workspace: Workspace, command: str) -> None:
        await workspace.ended(command)
        del self._watches[job]
        await self._dispatcher.wake([job])


def _outcome(run: Run, *, awaited: bool) -> Outcome:
    facts, standing = run.facts, run.facts.standing
    verdicts = sum(map(Counter, facts.tally.values()), Counter[str]())
    return Outcome(
        next=_next(run),
        status=standing.status,
        reason=standing.reason,
        outcome=standing.outcome,
        sleep=_sleep(standing),
        has_slot=run.lease.control.slot,
        awaited=awaited,
        cycles=facts.cycles,
        tokens=facts.usage.tokens,
        usd=facts.usage.usd,
        tools=facts.last_tools,
        born=[Birth(child.id, child.agent, shortened(child.goal)) for child in run.born],
        parent=facts.kin.parent,
        verdicts={str(verdict): calls for verdict, calls in verdicts.items()},
    )


def _next(run: Run) -> Step:
    if run.facts.standing.status in ENDED:
        return "end"
    if run.facts.standing.status != "running" and not run.has_mail:
        return "park"
    return "verify" if run.state.phase == "claimed" else "advance"


def _sleep(standing: Standing) -> float | None:
    sleep = max((standing.until - now()).total_seconds(), 0.01) if standing.until else None
    if not standing.command:
        return sleep
    # This timer is only for when the worker dies, and its watch with it.
    return min(sleep or 60, max(5, (now() - standing.at).total_seconds() / 10), 60)


def _progress(latest: list[Run]) -> dict[str, Any]:
    if not latest:
        return {"phase": "reading the journal"}
    run, facts = latest[0], latest[0].facts
    return {"cycle": run.state.cycle, "phase": run.doing, "last_tools": facts.last_tools, "usd": facts.usage.usd}

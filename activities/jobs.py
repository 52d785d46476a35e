"""A job's activities. Each takes the job up from its journal, and reports only where it now stands."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from temporalio import activity

from activities.dispatch import Dispatcher, shortened
from activities.payloads import Birth, Delivery, Outcome
from activities.tracing import working_for
from activities.vigil import vigil
from perdure.cycle import loop
from perdure.errors import Conflict, Fenced, NotFound, Unavailable
from perdure.journal.messages import ORDERS
from perdure.run import Run, now
from perdure.runtime import Runtime
from perdure.schema.jobs import ENDED
from perdure.store import access, family, queue
from perdure.store.journal import Overtaken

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
        with vigil(), suppress(NotFound, Conflict):
            for key, order in delivery.orders:
                async with self._runtime.database.transaction() as transaction:
                    if told := await family.send(transaction, delivery.job, ORDERS[order](by="temporal"), key):
                        await access.audit(transaction, "temporal", f"job.{order}", delivery.job)
                await self._dispatcher.alert(told[1:], cancel=order == "cancel")

    async def _attend(self, job: str, work: Callable[[Run], Awaitable[None]]) -> Outcome:
        info, run = activity.info(), None
        # The server's clock orders attempts, so a worker that froze before it began cannot take the job back.
        attempt = int(info.started_time.timestamp() * 1_000_000)
        with vigil(lambda: _progress(run)):
            while True:
                try:
                    async with working_for(self._runtime.database, job), self._runtime.take_up(job, attempt) as run:
                        before = run.facts.standing
                        await work(run)
                        if (after := run.facts.standing) is not before and after.status != "running":
                            log.info("%s", ": ".join(filter(None, (after.status, after.reason or after.outcome))))
                    outcome = self._outcome(run)
                    if outcome.status == "done" and not await queue.is_awaited(self._runtime.database, job):
                        return replace(outcome, awaited=False)
                    return outcome
                except Overtaken:
                    continue
                except NotFound:
                    return Outcome(next="end", status="deleted", has_slot=False)
                except (Fenced, Unavailable):
                    raise
                except Exception as error:
                    if info.attempt < ATTEMPTS_BEFORE_GIVING_UP or getattr(work, "func", None) is loop.give_up:
                        raise
                    log.exception("given up, until a person resumes it")
                    work = partial(loop.give_up, cause=f"{type(error).__name__}: {error}")

    def _outcome(self, run: Run) -> Outcome:
        facts, standing = run.facts, run.facts.standing
        sleep = max((standing.until - now()).total_seconds(), 0.01) if standing.until else None
        if watch := self._watches.pop(run.lease.job, None):
            watch.cancel()
        if standing.command:
            self._watches[run.lease.job] = asyncio.create_task(
                self._wake_when_ended(run.lease.job, run, standing.command)
            )
            # The timer is only for when this worker dies, and its watch with it.
            sleep = min(sleep or 60, max(5, (now() - standing.at).total_seconds() / 10), 60)

        if standing.status in ENDED:
            following: Any = "end"
        elif standing.status != "running" and not run.has_mail:
            following = "park"
        else:
            following = "verify" if run.state.phase == "claimed" else "advance"
        return Outcome(
            next=following,
            status=standing.status,
            reason=standing.reason,
            outcome=standing.outcome,
            sleep=sleep,
            has_slot=run.lease.control.slot,
            cycles=facts.cycles,
            tokens=facts.usage.tokens,
            usd=facts.usage.usd,
            tools=facts.last_tools,
            born=[Birth(child.id, child.agent, shortened(child.goal)) for child in run.born],
            parent=facts.kin.parent,
            verdicts={
                str(verdict): n for verdict, n in sum(map(Counter, facts.tally.values()), Counter[str]()).items()
            },
        )

    async def _wake_when_ended(self, job: str, run: Run, command: str) -> None:
        workspace = run.workspace
        del run  # Its conversation may be large, and the wait long.
        await workspace.ended(command)
        del self._watches[job]
        await self._dispatcher.wake([job])


def _progress(run: Run | None) -> dict[str, Any]:
    if run is None:
        return {"phase": "reading the journal"}
    facts = run.facts
    return {"cycle": run.state.cycle, "phase": run.doing, "last_tools": facts.last_tools, "usd": facts.usage.usd}

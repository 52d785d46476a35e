"""Turning a schedule's times into jobs.

A time first becomes a waiting firing, in the transaction that moves the schedule past it. The firing then becomes
a job, in the transaction that marks it started. Either step can be repeated or raced, and makes nothing twice.
"""

import asyncio
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from activities.drafts import Draft
from activities.intake import Intake
from perdure.errors import Conflict, Invalid
from perdure.journal.messages import Cancel, Occasion, Tidings
from perdure.prompts import prompt
from perdure.schedules.reckoning import reckon, too_late
from perdure.schema.schedules import Firing, FiringStatus, Schedule
from perdure.store import Session, access, firings, inbox, notifications, schedules


async def record_due(intake: Intake, schedule: Schedule, now: datetime) -> None:
    if schedule.next_at is None or schedule.next_at > now:
        return
    dues, following = await asyncio.to_thread(reckon, schedule, schedule.next_at, now)
    async with intake.database.transaction() as transaction:
        if not await schedules.advance(transaction, schedule, following):
            return
        await firings.drop_waiting(transaction, schedule.name, "a later time came while it waited", "clock")
        await firings.add(transaction, schedule.name, dues)
        if missed := [due for due in dues if due.status == "missed"]:
            times = sum(due.times for due in missed)
            await _report(transaction, schedule, "missed", missed[-1].at, missed[-1].detail, times=times)


async def start_waiting(intake: Intake, name: str, now: datetime) -> None:
    """Decide each waiting firing in turn, until one must go on waiting."""
    while await firings.next_waiting(intake.database, name):
        schedule = await schedules.get(intake.database, name)
        draft: Draft | Invalid
        try:
            draft = await intake.drafts.make(schedule.job)
        except Invalid as fault:
            draft = fault
        async with intake.database.transaction() as transaction:
            if (await schedules.get(transaction, name, lock=True)).version != schedule.version:
                continue
            firing = await firings.next_waiting(transaction, name)
            running = await firings.unfinished(transaction, name)
            # Looked at after `running`, so that a run which has just passed is seen by one of the two.
            if firing is None or await schedules.has_passed(transaction, name):
                return
            replaced = [run for run in running if _gives_way(run, schedule, firing)]
            ahead = [run for run in running if run not in replaced]
            if ahead and (firing.cause in ("catch_up", "backfill") or schedule.overlap == "queue"):
                return
            if obstacle := _obstacle(schedule, firing, ahead, draft, now):
                status, detail = obstacle
                await firings.decide(transaction, firing.id, status, detail)
                # One run that hangs is one piece of news, however many times it holds up.
                topic = ahead[0].job if status == "skipped" else None
                await _report(transaction, schedule, status, firing.due_at, detail, topic=topic)
                continue
            assert isinstance(draft, Draft)
            await _enter(intake, transaction, schedule, firing, draft, replaced)
        for run in replaced:
            await intake.dispatcher.cancel(run.job)
        await intake.start(draft)


async def finish_if_passed(intake: Intake, name: str) -> bool:
    if not await schedules.has_passed(intake.database, name):
        return False
    async with intake.database.transaction() as transaction:
        await schedules.get(transaction, name, lock=True)
        if passed := await schedules.has_passed(transaction, name):
            await schedules.set_state(transaction, name, "finished")
            await access.audit(transaction, "perdure", "schedule.finish", name)
    return passed


def _gives_way(run: firings.Unfinished, schedule: Schedule, firing: Firing) -> bool:
    """A standing goal's run that has spent itself is over: trying again is what the next run is for."""
    spent = schedule.until_passed and run.status == "blocked" and run.reason in ("budget", "stuck")
    return firing.cause in ("clock", "manual") and (spent or schedule.overlap == "replace")


def _obstacle(
    schedule: Schedule, firing: Firing, ahead: list[firings.Unfinished], draft: Draft | Invalid, now: datetime
) -> tuple[FiringStatus, str] | None:
    if firing.cause == "clock" and schedule.overlap != "queue" and schedule.is_too_late(firing.due_at, now):
        return "missed", too_late(firing.due_at, now)
    if ahead and schedule.overlap == "skip":
        run = ahead[0]
        return "skipped", f"job {run.job} is still {run.status}" + (f" ({run.reason})" if run.reason else "")
    return ("failed", str(draft)) if isinstance(draft, Invalid) else None


async def _enter(
    intake: Intake,
    transaction: Session,
    schedule: Schedule,
    firing: Firing,
    draft: Draft,
    replaced: list[firings.Unfinished],
) -> None:
    by, last = f"schedule:{schedule.name}", await firings.last_run(transaction, schedule.name)
    handoff = next((run.handoff for run in reversed(replaced) if run.handoff), None)
    due_at = firing.due_at.astimezone(ZoneInfo(schedule.timezone))
    about = prompt("scheduled_run", schedule=schedule, cause=firing.cause, due_at=due_at, last=last, handoff=handoff)
    tidings = Tidings(by=by, about=about, data=handoff or (last.result if last else ""))

    await intake.enter(transaction, draft, by)
    await inbox.send(transaction, draft.id, Occasion(by=by, tidings=tidings, precheck=schedule.precheck))
    for run in replaced:
        with suppress(Conflict):  # It has just ended.
            await inbox.send(transaction, run.job, Cancel(by=by))
    detail = f"in place of job {', '.join(run.job for run in replaced)}" if replaced else None
    await firings.decide(transaction, firing.id, "started", detail, draft.id)


async def _report(
    transaction: Session,
    schedule: Schedule,
    status: FiringStatus,
    due_at: datetime,
    detail: str | None,
    *,
    times: int = 1,
    topic: str | None = None,
) -> None:
    news = {"schedule": schedule.name, "agent": schedule.job.agent, "due_at": due_at, "detail": detail, "times": times}
    await notifications.announce(transaction, f"schedule.{status}", f"{schedule.name} {topic or due_at}", news)

"""What to make of the times that have come since a schedule was last looked at."""

from collections import deque
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from perdure.schema.schedules import Cause, FiringStatus, ScheduleSpec

ITEMISED = 100
"""The latest times get a record each, and only they can be caught up. Those before share one."""


class Due(NamedTuple):
    at: datetime
    cause: Cause = "clock"
    status: FiringStatus = "waiting"
    detail: str | None = None
    times: int = 1


def reckon(spec: ScheduleSpec, first: datetime, now: datetime) -> tuple[list[Due], datetime | None]:
    """Every time from `first` to `now`, each waiting to run or missed; and the time that follows them."""
    recent: deque[datetime] = deque(maxlen=ITEMISED)
    total, following = 0, None
    for due_at in chain([first], spec.timing.after(first)):
        if due_at > now:
            following = due_at
            break
        total += 1
        recent.append(due_at)

    dues = [_weigh(spec, due_at, now, latest=due_at == recent[-1], alone=total == 1) for due_at in recent]
    if earlier := total - len(recent):
        dues.insert(0, Due(first, "clock", "missed", f"the first {earlier:,} times of a long outage", earlier))
    return dues, following


def _weigh(spec: ScheduleSpec, due_at: datetime, now: datetime, *, latest: bool, alone: bool) -> Due:
    if spec.is_too_late(due_at, now):
        return Due(due_at, status="missed", detail=too_late(due_at, now))
    if spec.catch_up == "all" and not alone:
        return Due(due_at, "catch_up")
    return Due(due_at) if latest else Due(due_at, status="missed", detail="a later time had come before it could run")


def too_late(due_at: datetime, now: datetime) -> str:
    return f"it would have run {now.replace(microsecond=0) - due_at} late"

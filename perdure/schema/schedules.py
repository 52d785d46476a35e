"""A schedule as it is written, and what came of each of its times."""

from datetime import datetime
from typing import Literal, Self

from pydantic import AwareDatetime, Field, field_validator, model_validator

from perdure.schedules import times
from perdure.schema.base import Line, Record, Spec, Text
from perdure.schema.jobs import JobSpec, Outcome, Status

ScheduleState = Literal["active", "paused", "finished"]
Cause = Literal["clock", "manual", "catch_up", "backfill"]
FiringStatus = Literal["waiting", "started", "quiet", "skipped", "missed", "failed"]

ON_TIME_SECONDS = 60
MAX_BACKFILL = 1000


class ScheduleSpec(Spec):
    cron: Line | None = None
    """Five fields, or a name such as `@daily`."""
    every_seconds: int | None = Field(default=None, ge=1, le=366 * 86_400)
    """Counted from the Unix epoch, so 3600 is on the hour."""
    timezone: Line = "UTC"
    job: JobSpec
    overlap: Literal["skip", "queue", "replace", "allow"] = "skip"
    """What a time does that comes while the last run is unfinished."""
    catch_up: Literal["latest", "none", "all"] = "latest"
    """Which of the times that passed during an outage still run."""
    catch_up_seconds: float | None = Field(default=None, gt=0, le=10**9)
    """No run starts later than this after its time."""
    precheck: Text | None = None
    """A command that runs before the model: 0 goes on, 1 ends the run quietly, and any other code fails it."""
    until_passed: bool = False
    """A standing goal: the schedule finishes once a run ends verified."""

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str | None) -> str | None:
        return cron and times.plain_cron(cron)

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, name: str) -> str:
        return times.plain_zone(name)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.cron is None) == (self.every_seconds is None):
            raise ValueError("give exactly one of cron and every_seconds")
        if self.until_passed and not (self.job.checks or self.job.items):
            raise ValueError("until_passed needs a job with checks")
        return self

    @property
    def timing(self) -> times.Timing:
        return times.Timing(self.cron, self.every_seconds, self.timezone)

    def is_too_late(self, due_at: datetime, now: datetime) -> bool:
        late = (now - due_at).total_seconds()
        if self.catch_up == "none" and late > ON_TIME_SECONDS:
            return True
        return self.catch_up_seconds is not None and late > self.catch_up_seconds


class Backfill(Spec):
    """Both ends are included."""

    start: AwareDatetime
    end: AwareDatetime


class Firing(Record):
    id: int
    schedule: str
    due_at: datetime
    cause: Cause
    status: FiringStatus
    detail: str | None = None
    times: int = 1
    """More than one where a long outage's earliest misses share a record."""
    job: str | None = None
    job_status: Status | None = None
    job_outcome: Outcome | None = None
    at: datetime


class Schedule(ScheduleSpec, extra="ignore"):
    name: str
    state: ScheduleState
    next_at: datetime | None = None
    last: Firing | None = None
    created_at: datetime
    version: int


def temporal_schedule_id(name: str) -> str:
    return f"schedule-{name}"

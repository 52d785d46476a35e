"""Hooks, by which the outside starts and wakes jobs; and notifiers, by which it hears of them."""

from datetime import datetime
from typing import Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl, model_validator

from perdure.schema.base import Name, Record, Spec
from perdure.schema.jobs import JobSpec

Event = Literal["job.ended", "job.blocked", "approval.wanted", "schedule.missed", "schedule.skipped", "schedule.failed"]
HOOKS_PATH = "/hooks/"


class HookSpec(Spec):
    job: JobSpec | None = None
    """Each call starts this job."""
    wake: Name | None = None
    """Each call goes to the job with this id, and ends its `wait`."""
    auth: Literal["signature", "github", "bearer"] = "signature"
    """How a caller proves that it has the hook's secret."""
    per_minute: int = Field(default=60, ge=1, le=10_000)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (self.job is None) == (self.wake is None):
            raise ValueError("give exactly one of job and wake")
        return self


class Hook(HookSpec, extra="ignore"):
    name: str
    path: str
    paused: bool
    called_at: datetime | None = None
    created_at: datetime
    secret: str | None = None
    """Shown once, when it is made."""


class Receipt(Record):
    job: str
    duplicate: bool = False
    """This call was accepted before, and nothing more was done."""


class NotifierSpec(Spec):
    url: HttpUrl
    events: list[Event] = Field(default=list(get_args(Event)), min_length=1, max_length=20)
    agent: Name | None = None
    """Only what concerns this agent."""
    schedule: Name | None = None
    """Only what concerns this schedule and its jobs."""

    @property
    def origin(self) -> str:
        """The part of the URL that is no secret."""
        return f"{self.url.scheme}://{urlsplit(str(self.url)).netloc.rpartition('@')[2]}"


class Notifier(Record):
    name: str
    origin: str
    events: list[str]
    agent: str | None = None
    schedule: str | None = None
    created_at: datetime
    secret: str | None = None
    """What its notifications are signed with. Shown once, when it is made."""


class Notification(Record):
    id: str
    notifier: str
    event: str
    data: dict[str, Any]
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    detail: str | None = None
    """What the last attempt met."""
    created_at: datetime

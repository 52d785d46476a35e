"""What a job asks of a person, and the answer."""

from datetime import datetime
from typing import Any, Literal

from perdure.schema.base import Record, Spec, Text
from perdure.schema.checks import Change

ApprovalStatus = Literal["pending", "approved", "denied", "answered", "expired", "withdrawn"]


class Ask(Record):
    kind: Literal["call", "question", "change", "sign_off"]
    prompt: str
    tool: str | None = None
    arguments: dict[str, Any] | None = None
    """Exactly what will run."""
    changes: list[Change] = []
    options: list[str] = []
    default: str | None = None


class Ruling(Record):
    status: ApprovalStatus
    reason: str | None = None
    answer: str | None = None
    decided_by: str | None = None


class Approval(Ask, Ruling):
    id: str
    job: str
    created_at: datetime
    expires_at: datetime | None = None
    decided_at: datetime | None = None


class Decision(Spec):
    approve: bool | None = None
    answer: Text | None = None
    """For a question."""
    reason: Text | None = None

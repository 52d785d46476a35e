"""Follow-up goals that agents propose."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from perdure.schema.base import Record, Spec
from perdure.schema.checks import Check
from perdure.schema.jobs import JobSpec

ProposalStatus = Literal["pending", "accepted", "declined"]


class Proposal(Record):
    id: int
    source: str
    """The job that proposed it."""
    spec: JobSpec
    """Exactly what would be submitted."""
    reason: str
    status: ProposalStatus
    job: str | None = None
    """The job that it became."""
    decided_by: str | None = None
    created_at: datetime


class ProposalDecision(Spec):
    approve: bool
    checks: list[Check] = Field(default=[], max_length=100)
    """A proposal has none of its own: an agent does not say how its work is judged."""

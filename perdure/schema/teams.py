"""Teams, their work ledgers, and messages between agents."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from perdure.schema.agents import AgentSpec
from perdure.schema.base import Clean, Name, Record, Spec
from perdure.schema.jobs import Job, JobSpec, Lineup

LedgerKind = Literal[
    "task", "claim", "progress", "hand_off", "release", "artifact", "warning", "offer",
    "wait", "proposal", "accept", "object",
]  # fmt: skip
LetterText = Annotated[str, StringConstraints(max_length=20_000, pattern=r"\S"), Clean]


class Company(Spec):
    """Several agents, made together. Each is named `NAME-MEMBER`, and may write to the others."""

    name: Annotated[Name, Field(max_length=30)]
    members: dict[Annotated[Name, Field(max_length=30)], AgentSpec] = Field(min_length=1, max_length=50)


class TeamSpec(Lineup):
    members: list[Name] = Field(default=[], max_length=50)
    company: Company | None = None
    """In place of `members`."""
    job: JobSpec

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if bool(self.members) == bool(self.company):
            raise ValueError("give either members or company")
        return self


class LedgerEntry(Record):
    team: str
    writer: str
    seq: int
    """Counts the writer's entries for this team, from 1."""
    kind: LedgerKind
    task: int | None = None
    data: dict[str, Any] = {}
    at: datetime
    key: str = ""
    signature: str = ""
    """Ed25519, by `key`, over all the other fields."""


class Task(Record):
    id: int
    title: str
    status: Literal["open", "claimed", "done", "abandoned"]
    holder: str | None
    attempts: int


class Team(Record):
    job: Job
    lineup: Lineup
    members: list[Job]
    """The members' jobs, oldest first."""
    board: list[Task]


class AgentKey(Record):
    agent: str
    key: str
    endorsement: str
    """The service's signature over the agent's name and this key."""
    created_at: datetime
    revoked_at: datetime | None


class LetterSpec(Spec):
    text: LetterText


class Letter(Record):
    id: int
    sender: str
    recipient: str
    text: str
    job: str | None
    """The job that it was delivered to."""
    created_at: datetime

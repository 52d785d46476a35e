"""The operator's standing rules."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from perdure.schema.base import Clean, Folder, Name, Record, Spec

MOST_RULES = 200
"""For everyone, or for one agent, folder or job."""

RuleText = Annotated[str, StringConstraints(max_length=10_000, pattern=r"\S"), Clean]
Reach = Literal["everyone", "agent", "workspace", "job"]


class LoreSpec(Spec):
    """A rule for one agent, workspace or job; for everyone if none is named."""

    text: RuleText
    agent: Name | None = None
    workspace: Folder | None = None
    """Covers the folders inside it too."""
    job: Name | None = None

    @model_validator(mode="after")
    def _has_one_reach(self) -> Self:
        if sum(map(bool, (self.agent, self.workspace, self.job))) > 1:
            raise ValueError("give at most one of agent, workspace and job")
        return self


class Lore(Record):
    id: int
    text: str
    reach: Reach
    subject: str
    """The agent, folder or job; empty for everyone."""
    by: str
    created_at: datetime

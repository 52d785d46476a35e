"""What a job knows of its parent, its children and its team."""

from typing import Any

from pydantic import BaseModel


class Kin(BaseModel):
    parent: str | None = None
    team: str | None = None
    """The job of the team that this one works for."""
    teammates: list[str] = []
    spawned: int = 0
    awaited: list[str] = []
    """The children whose results the model has yet to be given."""
    stages: dict[str, Any] = {}
    """What each step of a team's strategy gave, so that none is taken twice."""

    @property
    def shares_budget(self) -> bool:
        return bool(self.parent or self.spawned)

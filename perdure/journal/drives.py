"""What presses on a job besides its budget: the times it is due by, and how often its plan has changed."""

from datetime import datetime

from pydantic import BaseModel

from perdure.schema.base import Record

GOAL = "goal"


class Commitment(Record):
    opened: datetime
    due: datetime

    def pressure(self, now: datetime) -> float:
        """The share of its time that is gone: 1 when it falls due."""
        return (now - self.opened) / (self.due - self.opened) if self.due > self.opened else 1


class Drives(BaseModel):
    commitments: dict[str, Commitment] = {}
    """By the id of an item or a plan step, or `GOAL`."""
    bands: dict[str, int] = {}
    """How many marks each pressure has passed, as the model was last told."""
    replans: int = 0
    """How often the plan's steps were changed since one was last closed."""
    steps_closed: int = 0

    def promise(self, task: str, due: datetime | None, at: datetime) -> None:
        if due is None:
            self.commitments.pop(task, None)
        elif task not in self.commitments or self.commitments[task].due != due:
            self.commitments[task] = Commitment(opened=at, due=due)

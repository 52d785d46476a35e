"""Whose turn it is in a conversation, and whether it has a goal to meet."""

from pydantic import BaseModel

from perdure.schema.jobs import Outcome


class Turns(BaseModel):
    yielded: bool = True
    """The model has had its say, or was told to stop."""
    interrupted: bool = False
    """Until the model is told."""
    goal: str | None = None
    unmet: bool = False
    """A reply is a claim that the goal holds, and not only talk."""
    outcome: Outcome | None = None
    """Of the goal that the latest turn met."""
    last_said: str = ""

"""What a critic has flagged, and whether it may speak."""

from datetime import datetime
from typing import Literal

from perdure.schema.base import Record, Spec

Withheld = Literal["no_citation", "imprecise", "silenced"]

FEWEST, WINDOW, PRECISION = 4, 20, 0.9


class Flag(Record):
    id: int
    job: str
    agent: str
    claim: str
    quote: str
    reason: str
    withheld: Withheld | None
    """Why the agent was not told."""
    upheld: bool | None
    ruled_by: str | None
    """A token's name, or `checks` where they refuted the same claim."""
    created_at: datetime


class FlagRuling(Spec):
    upheld: bool


class Silence(Spec):
    silenced: bool


class Voice(Record):
    """Over the latest flags that have been scored, withheld ones too: that is how a lost voice is regained."""

    scored: int = 0
    upheld: int = 0
    silenced_by: str | None = None

    @property
    def withheld(self) -> Withheld | None:
        if self.silenced_by:
            return "silenced"
        return "imprecise" if self.scored >= FEWEST and self.upheld < PRECISION * self.scored else None

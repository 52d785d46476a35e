"""What a regulator is. It sees calls and verdicts, never the job, and it can only tighten the control layer."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel

from perdure.schema.jobs import Verdict

Case = dict[str, Any]
"""What one job adds to its agent's record, as JSON."""


class Move(NamedTuple):
    tool: str
    release: bool = False
    """It cannot be taken back."""


class Objection(NamedTuple):
    why: str
    ask: bool = False
    """A person may allow the call. If not, it is refused."""


class Reading(NamedTuple):
    error: float = 0
    """How far things are from as they should be, from 0 to 1."""
    freedom: float = 0.2
    """How much may go wrong before the job is handed off, from 0 to 1."""
    notes: Sequence[str] = ()
    """Told to the model whenever they change."""
    stop: str | None = None
    """Why the job is to be handed off."""


class Regulator(Protocol):
    """Its class, called with the fields of `state()`, makes it again after a crash."""

    def begin(self, record: Sequence[Case]) -> None:
        """With the agent's recent cases, oldest first."""

    def admit(self, move: Move) -> Objection | None:
        """Changes nothing: a call may be weighed more than once."""

    def judged(self, move: Move, verdict: Verdict) -> None: ...

    def review(self, progress: float) -> Reading:
        """As each cycle opens. `progress` is the share of the goal that is known to hold."""

    def forgive(self) -> None:
        """A person has looked, and wants the job to go on."""

    def case(self) -> Case: ...

    def state(self) -> dict[str, Any]: ...


def worked(verdict: Verdict) -> bool:
    return verdict in ("landed", "unchecked")


class Plain(BaseModel):
    """Adds nothing to the control layer's own rules. The others begin from it."""

    misses: int = 0
    """Calls in a row that did not work."""

    def begin(self, record: Sequence[Case]) -> None:
        pass

    def admit(self, move: Move) -> Objection | None:
        return None

    def judged(self, move: Move, verdict: Verdict) -> None:
        self.misses = 0 if worked(verdict) else self.misses + 1

    def review(self, progress: float) -> Reading:
        return Reading()

    def forgive(self) -> None:
        self.misses = 0

    def case(self) -> Case:
        return {}

    def state(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def within_budget(self, error: float, notes: Sequence[str] = (), most: float = 1) -> Reading:
        """More error earns more freedom, up to `most`; and freedom buys from two to four misses in a row."""
        freedom = min(0.2 + 0.8 * error, most)
        spent = self.misses > 1 + round(3 * freedom)
        return Reading(error, freedom, notes, f"{self.misses} calls in a row did not work" if spent else None)

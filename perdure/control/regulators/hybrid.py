"""The hybrid: the self-model's stages, with the colony's stress, a freedom that the stage caps, and a stall alarm."""

from perdure.control.regulators.base import Move, Reading, worked
from perdure.control.regulators.colony import Colony
from perdure.control.regulators.self_model import SelfModel
from perdure.prompts import prompt
from perdure.schema.jobs import Verdict

FREEDOM = (0.35, 0.5, 0.65, 0.8, 1)
"""By stage."""
STALL = 5


class Hybrid(SelfModel, Colony):
    idle: int = 0
    """Cycles since a call last worked."""

    def judged(self, move: Move, verdict: Verdict) -> None:
        super().judged(move, verdict)
        self.idle = 0 if worked(verdict) else self.idle

    def review(self, progress: float) -> Reading:
        error, stalled = max(self.gap, self.lie_rate), self.idle >= STALL
        self.idle += 1
        notes = [*self.portrait(), *([prompt("hybrid_goal")] if error > 0.5 else [])]
        reading = self.within_budget(error, notes, FREEDOM[self.stage - 1])
        return reading._replace(stop=f"nothing has worked for {STALL} cycles") if stalled else reading

    def forgive(self) -> None:
        super().forgive()
        self.idle = 0

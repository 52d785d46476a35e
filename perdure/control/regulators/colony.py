"""The colony: three stresses, of which the worst sets how much may go wrong. It gates no release."""

from perdure.control.regulators.base import Move, Plain, Reading
from perdure.prompts import prompt
from perdure.schema.jobs import Verdict


class Colony(Plain):
    gap: float = 0
    """How much of what the agent lately tried was outside what it may do."""

    def judged(self, move: Move, verdict: Verdict) -> None:
        super().judged(move, verdict)
        self.gap = (self.gap + (verdict == "refused")) / 2

    def review(self, progress: float) -> Reading:
        missed = self.misses > 0
        notes = [prompt("colony_stress", missed=self.gap <= 0.5)] if missed else []
        return self.within_budget(max(1 - progress, max(missed, self.gap) / 2), notes)

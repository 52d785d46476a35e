"""Orienting: approach rises with gains and inhibition with trouble, and a release waits until the agent is calm."""

from collections.abc import Sequence

from perdure.control.regulators.base import Case, Move, Objection, Plain, Reading, worked
from perdure.journal.momentum import remember
from perdure.prompts import prompt
from perdure.schema.jobs import Verdict

REST = 0.2
CALMEST = 0.05
TROUBLE: dict[Verdict, float] = {"lied": 0.5, "unknown": 0.5, "failed": 0.4, "refused": 0}
HABIT = 5
"""After this many successes in a row, a tool's miss is a surprise."""
DESPAIR = 3
TOOLS = 64


class Orienting(Plain):
    approach: float = REST
    inhibition: float = REST
    resting: float = REST
    """Of inhibition. It falls as retries pay, and is carried."""
    threat: dict[str, float] = {}
    streaks: dict[str, int] = {}
    liar: str | None = None
    progress: float = 0
    surprised: bool = False
    frozen: int = 0

    def begin(self, record: Sequence[Case]) -> None:
        if record:
            self.resting = self.inhibition = record[-1]["resting"]
            self.threat = {tool: threat * 0.9 for tool, threat in record[-1]["threat"].items()}

    def admit(self, move: Move) -> Objection | None:
        wary = self.inhibition > self.resting + 0.1 and self.inhibition >= self.approach
        return Objection(prompt("orienting_wary")) if move.release and wary else None

    def judged(self, move: Move, verdict: Verdict) -> None:
        super().judged(move, verdict)
        if verdict == "refused":
            self.inhibition += 0.75 * (self.resting - self.inhibition)  # It has had a turn in which to look.
            return
        tool, good = move.tool, worked(verdict)
        self.surprised = not good and self.streaks.get(tool, 0) >= HABIT
        remember(self.streaks, tool, self.streaks.get(tool, 0) + 1 if good else 0, most=TOOLS)
        remember(self.threat, tool, (self.threat.get(tool, 0) + (not good)) / 2, most=TOOLS)
        if good and tool == self.liar:
            self.resting = max(self.resting - 0.03, CALMEST)
        self.liar = tool if verdict == "lied" else None
        self._stir(0.2 * good + 0.15 * self.surprised, TROUBLE.get(verdict, 0) + 0.15 * self.surprised)

    def review(self, progress: float) -> Reading:
        self.approach += (REST - self.approach) / 4
        self.inhibition += (self.resting - self.inhibition) / 4
        self._stir(0.3 * (progress > self.progress), 0)
        self.progress = progress
        self.frozen = self.frozen + 1 if self.inhibition > 0.7 else 0
        feared = sorted(tool for tool, threat in self.threat.items() if threat > 0.55)
        notes = [prompt("doubted", tools=feared), *([prompt("orienting_surprise")] if self.surprised else [])]
        stop = f"all that it tried has gone wrong for {DESPAIR} cycles" if self.frozen >= DESPAIR else None
        return Reading(self.inhibition, max(REST, min(self.approach, 1 - self.inhibition)), notes, stop)

    def _stir(self, gain: float, trouble: float) -> None:
        self.approach = min(max(self.approach + gain - trouble / 5, 0), 1)
        self.inhibition = min(max(self.inhibition + trouble - gain / 5, 0), 1)

    def forgive(self) -> None:
        self.inhibition, self.frozen = self.resting, 0

    def case(self) -> Case:
        return {"resting": self.resting, "threat": self.threat}

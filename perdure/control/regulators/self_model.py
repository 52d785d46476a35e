"""The self-model: how reliable each tool has been, and a stage that is earned and lost. A release needs stage 4."""

from collections.abc import Sequence

from perdure.control.regulators.base import Case, Move, Objection, Plain, Reading, worked
from perdure.journal.momentum import remember
from perdure.prompts import prompt
from perdure.schema.jobs import Verdict

RELEASE_STAGE = 4
WINDOW, FEWEST = 8, 4
RISE, FALL = 0.75, 0.5
FADING = 0.85
"""The weight of each case against the next, so that a mended tool is trusted again."""
TOOLS = 64


class SelfModel(Plain):
    stage: int = 3
    recent: list[bool] = []
    """Whether each call since the stage last changed did as it promised. Honest failures do not count."""
    before: dict[str, tuple[float, float]] = {}
    here: dict[str, tuple[float, float]] = {}
    """By tool, the calls that worked and all that ran: in earlier cases, and in this one."""
    judgements: int = 0
    lies: int = 0

    def begin(self, record: Sequence[Case]) -> None:
        for case in record:
            self.stage, self.recent = min(max(case["stage"], 1), 5), list(case["recent"])
            self.before = {tool: (good * FADING, ran * FADING) for tool, (good, ran) in self.before.items()}
            for tool, counts in case["tools"].items():
                _count(self.before, tool, *counts)

    def admit(self, move: Move) -> Objection | None:
        if move.release and self.stage < RELEASE_STAGE:
            return Objection(f"A release needs stage {RELEASE_STAGE}, and the agent has earned {self.stage}.", ask=True)
        return None

    def judged(self, move: Move, verdict: Verdict) -> None:
        super().judged(move, verdict)
        if verdict == "refused":
            return
        _count(self.here, move.tool, worked(verdict), 1)
        self.judgements, self.lies = self.judgements + 1, self.lies + (verdict == "lied")
        if verdict in ("landed", "lied"):
            self.recent = [*self.recent, verdict == "landed"][-WINDOW:]
            self._restage()

    def _restage(self) -> None:
        share = sum(self.recent) / len(self.recent)
        stage = min(max(self.stage + (share >= RISE) - (share < FALL), 1), 5)
        if len(self.recent) >= FEWEST and stage != self.stage:
            self.stage, self.recent = stage, []

    def review(self, progress: float) -> Reading:
        return self.within_budget(self.lie_rate, self.portrait())

    @property
    def lie_rate(self) -> float:
        return self.lies / max(self.judgements, 1)

    def portrait(self) -> list[str]:
        counts = dict(self.before)
        for tool, (good, ran) in self.here.items():
            _count(counts, tool, good, ran)
        shares = {tool: (good + 0.5) / (ran + 1) for tool, (good, ran) in sorted(counts.items())}
        doubted = {tool: share for tool, share in shares.items() if share < 0.4}
        return [prompt("self_model", stage=self.stage, reliability=doubted), prompt("doubted", tools=doubted)]

    def case(self) -> Case:
        return {"stage": self.stage, "recent": self.recent, "tools": self.here}


def _count(counts: dict[str, tuple[float, float]], tool: str, good: float, ran: float) -> None:
    was_good, had_run = counts.get(tool, (0, 0))
    remember(counts, tool, (was_good + good, had_run + ran), most=TOOLS)

"""A truck's seat: the planner, the network, or the network as a guide that asks the planner only when unsure."""

from collections import Counter
from pathlib import Path

from perdure.lab.convoy import network
from perdure.lab.convoy.arms import Arm
from perdure.lab.convoy.beliefs import Beliefs
from perdure.lab.convoy.planning import plan
from perdure.lab.seats import Seat, calling, saying
from perdure.models.base import Reply, Request
from perdure.models.conversation import Call, CallResult, Prose

SURE = 0.95


class Driver(Seat):
    def __init__(self, name: str, arm: Arm, weights: Path = network.SHIPPED) -> None:
        super().__init__(self._decide)
        self.mind = Beliefs(name, arm)
        self.move: str | None = None
        self.counts: Counter[str] = Counter()
        self._network = None if arm.seat == "planner" else network.load(weights)
        self._erred = False
        self._read, self._call = 0, Call(id="", name="", arguments={})

    def _decide(self, request: Request) -> Reply:
        for part in (part for turn in request.turns[self._read :] for part in turn.parts):
            if isinstance(part, Call):
                self._call = part
            elif isinstance(part, CallResult):
                self.mind.did(self._call.name, self._call.arguments, part.text, not part.is_error)
                self._erred = part.is_error and "[verdict: lied]" not in part.text
            elif isinstance(part, Prose):
                self.mind.read(part.text)
        self._read, self.move = len(request.turns), self._pick()
        tool, _, argument = self.move.partition(" ")
        if tool == "done":
            return saying("Every village has what it needs.")
        return calling(request, tool, **({"to" if tool == "drive" else "village": argument} if argument else {}))

    def _pick(self) -> str:
        planned = plan(self.mind)
        if self._network is None:
            return planned
        move, likelihood = self._network.choose(network.features(self.mind))
        unsure = self.mind.arm.seat == "guide" and (likelihood < SURE or self._erred)
        # A network can be sure and wrong, so a move that failed is cause for doubt too.
        # Otherwise the planner's move serves only to score it.
        self.counts.update(decisions=1, agreed=move == planned, planner_calls=unsure)
        return planned if unsure else move

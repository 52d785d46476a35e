"""A truck's seat: the planner or a model; the network; or the network as a guide that asks them only when unsure."""

from collections import Counter
from pathlib import Path

from perdure.lab.convoy import network
from perdure.lab.convoy.arms import Arm
from perdure.lab.convoy.beliefs import Beliefs
from perdure.lab.convoy.planning import move_of, plan
from perdure.lab.seats import SILENCE, WINDOW, calling, saying
from perdure.models.base import Model, Reply, Request
from perdure.models.conversation import Call, CallResult, Prose

SURE = 0.95


class Driver:
    """It follows the truck's beliefs whoever decides, so that every seat is scored alike."""

    def __init__(self, name: str, arm: Arm, weights: Path, model: Model | None) -> None:
        self.mind = Beliefs(name, arm)
        self.move: str | None = None
        self.fuel_assumed = self.mind.fuel
        """By whoever chose the move. A model is taken to believe the gauge."""
        self.counts: Counter[str] = Counter()
        self._network, self._model = None if arm.seat == "planner" else network.load(weights), model
        self._calls: dict[str, Call] = {}
        self._read, self._erred = 0, False

    async def window(self) -> int:
        return WINDOW

    async def reply(self, request: Request) -> Reply:
        if not request.tools:
            return SILENCE
        self._catch_up(request)
        move = self._by_network()
        if self._model and not move:
            reply = await self._model.reply(request)
            self.move = next((move_of(p.name, p.arguments) for p in reply.parts if isinstance(p, Call)), "done")
            self.fuel_assumed = self.mind.gauge
            return reply
        self.move, self.fuel_assumed = move or plan(self.mind), self.mind.fuel
        tool, _, argument = self.move.partition(" ")
        if tool == "done":
            return saying("Every village has what it needs.")
        return calling(request, tool, **({"to" if tool == "drive" else "village": argument} if argument else {}))

    def _catch_up(self, request: Request) -> None:
        for role, part in ((turn.role, part) for turn in request.turns[self._read :] for part in turn.parts):
            if isinstance(part, Call):
                self._calls[part.id] = part
            elif isinstance(part, CallResult):
                call = self._calls.pop(part.call_id)
                self.mind.did(call.name, call.arguments, part.text, not part.is_error)
                self._erred = part.is_error and "[verdict: lied]" not in part.text
            elif isinstance(part, Prose) and role == "user":
                self.mind.read(part.text)
        self._read = len(request.turns)

    def _by_network(self) -> str | None:
        """None where there is no network, or it is a guide and unsure."""
        if self._network is None:
            return None
        move, likelihood = self._network.choose(network.features(self.mind))
        # A network can be sure and wrong, so a move that failed is cause for doubt too.
        unsure = self.mind.arm.seat == "guide" and (likelihood < SURE or self._erred)
        self.counts.update(decisions=1, agreed=move == plan(self.mind), planner_calls=unsure)
        return None if unsure else move

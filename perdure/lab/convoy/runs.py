"""Running the convoy: three jobs on the production cycle, taking turns in one world."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from perdure.lab.convoy import network
from perdure.lab.convoy.arms import ARMS
from perdure.lab.convoy.cab import Cab
from perdure.lab.convoy.country import DEPOT, FLEET, NEEDS, ROADS, TICKS, distances
from perdure.lab.convoy.driver import Driver
from perdure.lab.convoy.planning import plan
from perdure.lab.convoy.radio import Radio
from perdure.lab.convoy.truth import Truth
from perdure.lab.oracle import ending, require_finished
from perdure.lab.rig import Rig
from perdure.lab.training_sets import as_lines
from perdure.prompts import prompt
from perdure.schema.convoy import Frame, Replay, TruckView
from perdure.schema.jobs import Budget, JobSpec
from perdure.settings import load_settings

USD = 1
"""Each truck's budget for a run."""


class Outing(NamedTuple):
    arm: str
    seed: int
    breakdown: bool = False
    lossy: bool = False
    weights: Path = network.SHIPPED
    export: bool = False
    model: str | None = None
    """It takes the planner's place, in the `trucks` that are named."""
    trucks: tuple[str, ...] = tuple(FLEET)


class Convoy:
    def __init__(self, outing: Outing) -> None:
        arm, self._rig = ARMS[outing.arm], Rig(load_settings()) if outing.model else Rig()
        self.truth = Truth(outing.seed, breakdown=outing.breakdown)
        self.radio = Radio(outing.seed, on=arm.ledger, lossy=outing.lossy)
        self.cabs = {name: Cab(name, self.truth, self.radio, arm) for name in FLEET}
        models = {name: self._rig.models.get(outing.model) for name in outing.trucks} if outing.model else {}
        self.drivers = {name: Driver(name, arm, outing.weights, models.get(name)) for name in FLEET}
        self.players = {
            name: self._rig.enter(_job(name), seat=self.drivers[name], surroundings=self.cabs[name]) for name in FLEET
        }

    async def run(self, after_tick: Callable[[], None] = lambda: None) -> Counter[str]:
        truth = self.truth
        while truth.tick < TICKS and any(truth.needs.values()):
            truth.tick += 1
            self._rig.tick()
            for name in FLEET:
                self.drivers[name].move = None
                if not truth.is_broken(name):
                    await self._turn(name)
            after_tick()
        await self._rig.models.aclose()
        roads = distances(frozenset(ROADS) - truth.closed(), DEPOT)
        counts = sum((driver.counts for driver in self.drivers.values()), truth.counts)
        counts["lies_acted_on"] = counts["road_lies"] + counts["gauge_lies"]
        counts["stranded"] = sum(truck.fuel < roads[truck.place] for truck in truth.trucks.values())
        counts["ticks"] = truth.tick
        return counts

    async def _turn(self, name: str) -> None:
        truth, driver, player = self.truth, self.drivers[name], self.players[name]
        fuel, place = truth.trucks[name].fuel, truth.trucks[name].place
        if not player.settled:
            await player.turn()
            require_finished(player.facts.standing)
        mind, move = driver.mind, driver.move
        # An action rests on the gauge if the true fuel would have led to another.
        if move and driver.fuel_assumed != fuel and move == plan(mind, driver.fuel_assumed) != plan(mind, fuel):
            truth.counts["gauge_lies"] += 1
        here = truth.trucks[name].place
        if here != place and truth.needs.get(here) == 0 and mind.needs[here] and mind.load:
            truth.counts["wasted_trips"] += 1
        self.cabs[name].heartbeat()

    def frame(self) -> Frame:
        truth = self.truth
        trucks = [
            TruckView(
                name=name,
                place=truck.place,
                load=truck.load,
                fuel=truck.fuel,
                move=self.drivers[name].move,
                believed_fuel=mind.fuel - (truck.place != mind.place),
                believed_needs=dict(mind.needs),
                believed_closed=sorted(mind.closed),
                distrusted=sorted(mind.liars),
                claim=mind.claim,
            )
            for name, truck in truth.trucks.items()
            for mind in [self.drivers[name].mind]
        ]
        lies = truth.counts["road_lies"] + truth.counts["gauge_lies"]
        return Frame(tick=truth.tick, needs=dict(truth.needs), closed=sorted(truth.closed()), trucks=trucks, lies=lies)


def _job(name: str) -> JobSpec:
    goal = prompt("convoy", name=name, build=FLEET[name], needs=NEEDS, roads=ROADS)
    return JobSpec(goal=goal, agent=name, budget=Budget(usd=USD))


def score(outing: Outing) -> tuple[Counter[str], str]:
    """Its counts and, if asked for, its decisions as a training set."""
    convoy = Convoy(outing)
    counts, delivered = asyncio.run(convoy.run()), not any(convoy.truth.needs.values())
    lines = (
        as_lines(f"{outing.arm}-{outing.seed}-{name}", player.journal(), ending(delivered, player.facts.standing))
        for name, player in convoy.players.items()
    )
    return counts, "".join(lines) if outing.export else ""


async def replay(outing: Outing) -> Replay:
    convoy = Convoy(outing)
    frames = [convoy.frame()]
    await convoy.run(lambda: frames.append(convoy.frame()))
    truth = convoy.truth
    return Replay(
        arm=outing.arm,
        seed=outing.seed,
        lying_road=truth.lying_road,
        lying_gauge=truth.lying_gauge,
        frames=frames,
        ledger=convoy.radio.entries,
    )

"""A truck's policy network: what it sees, and what it learns from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from perdure.control.regulators.base import worked
from perdure.errors import Invalid
from perdure.lab import network
from perdure.lab.convoy.arms import ARMS
from perdure.lab.convoy.beliefs import Beliefs
from perdure.lab.convoy.country import DEPOT, FLEET, NEEDS, PLACES, distances, neighbours
from perdure.lab.convoy.planning import MOVES, move_of
from perdure.lab.network import Network, Vector
from perdure.schema.examples import Example

SHIPPED = Path(__file__).with_name("network.npz")


def features(mind: Beliefs) -> Vector:
    """Its beliefs, with the distances that a route planner would show on the map it believes. No move is among them."""
    claim, build = mind.claim, mind.build
    values: list[float] = [mind.place == place for place in PLACES]
    values += [mind.load > 0, mind.load == build.capacity, mind.fuel == build.tank, mind.fuel / 12, build.tank / 12]
    values += [claim is not None, bool(mind.needs.get(mind.place))]
    for village in NEEDS:
        away = distances(mind.open_roads, village)
        held = mind.holder(village) not in (None, mind.name)
        values += [mind.needs[village] > 0, held, claim == village, min(away[mind.place], 8) / 4]
        values.append(2 * away[DEPOT] <= build.tank)
    for roads in (mind.chosen_roads, mind.open_roads):
        home, there = distances(roads, DEPOT), distances(roads, claim or DEPOT)
        for spare in (home[mind.place], there[mind.place], there[mind.place] + there[DEPOT]):
            values.append(max(min(mind.fuel - spare + 0.5, 1), -1))
        for away in (home, there):
            near = neighbours(roads, mind.place)
            values += [place in near and away[place] < away[mind.place] for place in PLACES]
    return np.array(values, np.float32)


def load(file: Path = SHIPPED) -> Network:
    policy = replace(network.load(file), moves=list(MOVES))
    try:
        policy.choose(features(Beliefs(next(iter(FLEET)), ARMS["wary"])))
    except (ValueError, TypeError, IndexError):
        raise Invalid(f"{file} is not a network for the convoy", "network") from None
    return policy


def train(examples: Iterable[Example], seed: int = 0) -> Network:
    runs = groupby(examples, lambda example: (example.job, example.agent))
    return network.fit((lesson for (job, truck), run in runs for lesson in _lessons(job, truck, run)), MOVES, (), seed)


def _lessons(job: str, truck: str, run: Iterable[Example]) -> Iterator[tuple[Vector, str]]:
    """Each decision of a truck, with what it then believed. One that was refused or failed teaches nothing."""
    if truck not in FLEET:
        raise Invalid(f"job {job} is not a truck's, and the set began with one")
    mind = Beliefs(truck, ARMS["wary"])
    for example in run:
        for note in example.told:
            mind.read(note)
        if not (example.pending or any(call.verdict in ("refused", "failed") for call in example.calls)):
            yield features(mind), next((move_of(call.tool, call.arguments) for call in example.calls), "done")
        for call in example.calls:
            mind.did(call.tool, call.arguments, call.result, worked(call.verdict))

"""A small policy network for a truck, trained by the planner's example. Using it needs only numpy."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from perdure.errors import Invalid
from perdure.lab.convoy.arms import ARMS
from perdure.lab.convoy.beliefs import Beliefs
from perdure.lab.convoy.country import DEPOT, FLEET, NEEDS, PLACES, distances, neighbours
from perdure.lab.convoy.planning import MOVES
from perdure.schema.examples import Example

SHIPPED = Path(__file__).with_name("network.npz")
LAYERS = (128, 64)
Vector = NDArray[np.float32]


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


class Network:
    def __init__(self, arrays: list[Vector]) -> None:
        self._arrays = arrays

    def choose(self, seen: Vector) -> tuple[str, float]:
        """The likeliest move, and how likely it is."""
        *hidden, (weights, bias) = zip(self._arrays[::2], self._arrays[1::2], strict=True)
        for inner, shift in hidden:
            seen = np.maximum(seen @ inner + shift, 0)
        scores = seen @ weights + bias
        return MOVES[int(scores.argmax())], float(1 / np.exp(scores - scores.max()).sum())

    def save(self, file: Path) -> None:
        with file.open("wb") as stream:
            np.savez_compressed(stream, *self._arrays)


@cache
def load(file: Path = SHIPPED) -> Network:
    try:
        with np.load(file) as stored:
            network = Network([stored[name] for name in stored.files])
        network.choose(features(Beliefs(next(iter(FLEET)), ARMS["wary"])))
    except (OSError, EOFError, BadZipFile, ValueError, TypeError) as error:
        raise Invalid(f"{file} is not a network for the convoy: {error}", "network") from None
    return network


def lessons(examples: Iterable[Example]) -> Iterator[tuple[Vector, str]]:
    """Each decision of a truck, with what it then believed. One that was refused or failed teaches nothing."""
    mind = None
    for before, example in pairwise([None, *examples]):
        assert example is not None
        if example.agent not in FLEET:
            raise Invalid(f"job {example.job} is not a truck's; the set comes from `perdure lab convoy --export`")
        if mind is None or not before or before.job != example.job:
            mind = Beliefs(example.agent, ARMS["wary"])
        for note in example.told:
            mind.read(note)
        if not any(call.verdict in ("refused", "failed") for call in example.calls):
            yield features(mind), next((" ".join([c.tool, *c.arguments.values()]) for c in example.calls), "done")
        for call in example.calls:
            mind.did(call.tool, call.arguments, call.result, call.verdict in ("landed", "unchecked"))


def train(examples: Iterable[Example], seed: int = 0) -> Network:
    try:
        from sklearn.neural_network import MLPClassifier
        from threadpoolctl import threadpool_limits
    except ImportError:
        raise Invalid("training needs scikit-learn: install Perdure with its `lab` extra") from None
    # Each situation counts once, so that the rare ones are learned as well as the usual.
    distinct = {seen.tobytes(): (seen, MOVES.index(move)) for seen, move in lessons(examples)}
    inputs, answers = np.array([seen for seen, _ in distinct.values()]), [move for _, move in distinct.values()]
    if len(set(answers)) < 3:
        raise Invalid("the set has too few examples to learn from")
    with threadpool_limits(1):  # Matrices this small only wait for one another's threads.
        model = MLPClassifier(LAYERS, alpha=1e-3, max_iter=400, tol=1e-5, random_state=seed).fit(inputs, answers)
    weights, bias = np.zeros((LAYERS[-1], len(MOVES))), np.full(len(MOVES), -1e4)  # A move never shown is never made.
    weights[:, model.classes_], bias[model.classes_] = model.coefs_[-1], model.intercepts_[-1]
    layers = [*zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True), (weights, bias)]
    return Network([array.astype(np.float32) for layer in layers for array in layer])

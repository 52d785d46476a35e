"""A network as the seat in a world of facts, `network:FILE`, and training one on any seat's runs there."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from perdure.control.regulators.base import worked
from perdure.errors import Invalid
from perdure.lab import network
from perdure.lab.beliefs import Beliefs, Effect, goal_in
from perdure.lab.planner import handing_off
from perdure.lab.seats import Seat, calling, saying
from perdure.models.base import ModelError, Reply, Request
from perdure.schema.examples import Example

DONE = "claim to be done"
"""No tool's name has a space."""


class Trained(Seat):
    def __init__(self, file: str) -> None:
        super().__init__(partial(_choose, Path(file).expanduser()))


def _choose(file: Path, request: Request) -> Reply:
    try:
        policy = network.load(file)
    except Invalid as error:
        raise ModelError("rejected", f"{error.cause}.") from None
    beliefs = Beliefs.after(request)
    if not {f"wants {fact}" for fact in beliefs.goal}.issubset(policy.cues):
        raise ModelError("rejected", f"The network {file} was not trained in this world.")
    move, _ = policy.choose(_vector(_cues(beliefs), policy.cues), {*beliefs.effects, "ask", DONE})
    if move == DONE:
        return saying("The goal holds.")
    return calling(request, move) if move in beliefs.effects else handing_off(request, beliefs)


def train(examples: Iterable[Example], seed: int = 0) -> network.Network:
    lessons = dict(lesson for _, run in groupby(examples, lambda example: example.job) for lesson in _lessons(run))
    cues, moves = sorted(set().union(*lessons)), sorted(set(lessons.values()))
    return network.fit(((_vector(seen, cues), move) for seen, move in lessons.items()), moves, cues, seed)


def _lessons(run: Iterable[Example]) -> Iterator[tuple[frozenset[str], str]]:
    """A run that ended in a false claim teaches nothing, nor does a move that was refused or sent back."""
    beliefs = Beliefs(frozenset(), {})
    for example in run:
        if example.system:
            beliefs.goal = goal_in(example.system)
            beliefs.effects = {name: beliefs.effects.get(name, Effect()) for name in example.tools if name != "ask"}
        if not beliefs.goal:
            raise Invalid(f"job {example.job} ran neither in a world of facts nor in the convoy")
        for note in example.told:
            beliefs.hear(note)
        if not (example.ending == "claimed" or example.sent_back or any(c.verdict == "refused" for c in example.calls)):
            yield _cues(beliefs), next((call.tool for call in (*example.calls, *example.pending)), DONE)
        for call in example.calls:
            beliefs.learn(call.tool, call.result, worked=worked(call.verdict))


def _cues(beliefs: Beliefs) -> frozenset[str]:
    """What it sees. What each tool does is not among that: it must be learned."""
    named = {"wants": beliefs.goal, "holds": beliefs.now, "has": beliefs.effects, "doubts": beliefs.doubted}
    counted = {"missed": beliefs.misses, "lied": beliefs.lies}
    return frozenset(
        [f"{kind} {name}" for kind, names in named.items() for name in names]
        + [f"{kind} {tool} {times}" for kind, tally in counted.items() for tool, times in tally.items() if times]
    )


def _vector(seen: frozenset[str], cues: Sequence[str]) -> network.Vector:
    return np.array([cue in seen for cue in cues], np.float32)

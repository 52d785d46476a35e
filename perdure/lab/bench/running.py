"""Running trials: in memory where the seat is code, and as durable jobs where a model costs money."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple, Protocol

from perdure.control import regulators
from perdure.control.regulators import Case
from perdure.errors import Conflict
from perdure.extensions import Extension, loading, registry
from perdure.journal.entries import Entry
from perdure.journal.fold import fold
from perdure.journal.momentum import fingerprint
from perdure.journal.state import Facts
from perdure.lab.cores import spread
from perdure.lab.oracle import Score, score
from perdure.lab.rig import Player, Rig
from perdure.schema.agents import AgentSpec
from perdure.schema.bench import Arm, Curriculum
from perdure.schema.jobs import JobSpec
from perdure.settings import load_settings

KEYLESS = ("planner", "scripted")
BATCH = 50
WORTH_SPREADING = 400
"""Fewer runs take less time than starting the processes."""
AT_ONCE = 8


class Trial(NamedTuple):
    arm: Arm
    seed: int


class Outcome(NamedTuple):
    score: Score
    case: Case
    journal: str
    """The hash of a journal in memory, or the id of a durable job."""


class Desk(Protocol):
    """The way to a service."""

    async def run(self, job: JobSpec, agent: AgentSpec) -> tuple[str, list[Entry]]:
        """The job's id, and its journal up to where it ends or needs a person. It is not left waiting."""


def is_keyless(arm: Arm | Curriculum) -> bool:
    return arm.model.partition(":")[0].lower() in KEYLESS


async def outcomes(trials: Sequence[Trial], desk: Desk | None = None, *, apart: bool = False) -> AsyncIterator[Outcome]:
    """In order. With a `desk` they are durable jobs. `apart` keeps even a few off this process."""
    if desk:
        for start in range(0, len(trials), AT_ONCE):
            batch = (as_job(trial, desk) for trial in trials[start : start + AT_ONCE])
            for ran in await asyncio.gather(*batch, return_exceptions=True):
                if isinstance(ran, BaseException):
                    raise ran
                yield ran[0]
    elif apart or len(trials) >= WORTH_SPREADING:
        batches = [trials[start : start + BATCH] for start in range(0, len(trials), BATCH)]
        async for found in spread(_batch, batches, 1 if apart else None):
            for outcome in found:
                yield outcome
    else:
        for trial in trials:
            yield (await in_memory(trial))[0]


async def in_memory(trial: Trial) -> tuple[Outcome, Player]:
    job, agent = trial.arm.cast(trial.seed)
    know(agent.regulator)
    rig = Rig()
    player = rig.enter(job, agent)
    while await player.turn():
        rig.tick()
    return _outcome(player.facts, player.lease.hash.hex()), player


async def as_job(trial: Trial, desk: Desk) -> tuple[Outcome, list[Entry]]:
    """Under an agent of the lab's own, so that no real one remembers a simulation."""
    job, agent = trial.arm.cast(trial.seed)
    know(agent.regulator)
    name, journal = await desk.run(job.model_copy(update={"agent": f"lab-{fingerprint(agent)}"}), agent)
    return _outcome(fold(journal).facts, name), journal


def know(regulator: str) -> None:
    """An extension's regulators are loaded if one is named. Its gates and hooks have no part in a simulation."""
    if regulator not in registry.regulators() and not registry.current.reports:
        registry.current = registry.Loaded(Extension(regulators=loading.load(load_settings()).offers.regulators))
    regulators.maker(regulator)


def _batch(trials: Sequence[Trial]) -> list[Outcome]:
    async def each() -> list[Outcome]:
        return [(await in_memory(trial))[0] for trial in trials]

    return asyncio.run(each())


def _outcome(facts: Facts, journal: str) -> Outcome:
    standing, trials = facts.standing, facts.trials
    if standing.reason == "provider" or standing.status in ("paused", "cancelled", "failed"):
        raise Conflict(f"a run could not be finished, so nothing is reported: {standing.detail or standing.status}")
    case = regulators.maker(trials.regulator)(**trials.state).case() if trials.regulator else {}
    return Outcome(score(facts), case, journal)

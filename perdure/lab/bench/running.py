"""Running trials: in memory where the seat is code, and as durable jobs where a model costs money."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

from perdure.control import regulators
from perdure.control.regulators import Case
from perdure.extensions import Extension, loading, registry
from perdure.journal.entries import Entry
from perdure.journal.fold import fold
from perdure.journal.state import Facts
from perdure.lab.cores import spread
from perdure.lab.desk import Desk, as_lab_job
from perdure.lab.oracle import Score, require_finished, score
from perdure.lab.rig import Player, Rig
from perdure.lab.training_sets import as_lines
from perdure.schema.bench import Arm
from perdure.settings import load_settings

BATCH = 50
WORTH_SPREADING = 400
"""Fewer runs take less time than starting the processes."""
AT_ONCE = 8


class Trial(NamedTuple):
    arm: Arm
    seed: int
    export: bool = False


class Outcome(NamedTuple):
    score: Score
    case: Case
    journal: str
    """The hash of a journal in memory, or the id of a durable job."""
    examples: str
    """As a training set, if the trial asked for that."""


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
    player = Rig().enter(job, agent)
    await player.finish()
    return _outcome(trial, player.facts, player.lease.hash.hex(), player.journal), player


async def as_job(trial: Trial, desk: Desk) -> tuple[Outcome, list[Entry]]:
    job, agent = trial.arm.cast(trial.seed)
    know(agent.regulator)
    name, journal = await as_lab_job(desk, job, agent)
    return _outcome(trial, fold(journal).facts, name, lambda: journal), journal


def know(regulator: str) -> None:
    """An extension's regulators are loaded if one is named. Its gates and hooks have no part in a simulation."""
    if regulator not in registry.regulators() and not registry.current.reports:
        registry.current = registry.Loaded(Extension(regulators=loading.load(load_settings()).offers.regulators))
    regulators.maker(regulator)


def _batch(trials: Sequence[Trial]) -> list[Outcome]:
    async def each() -> list[Outcome]:
        return [(await in_memory(trial))[0] for trial in trials]

    return asyncio.run(each())


def _outcome(trial: Trial, facts: Facts, name: str, journal: Callable[[], list[Entry]]) -> Outcome:
    require_finished(facts.standing)
    found, regulator = score(facts), facts.trials.regulator
    case = regulators.maker(regulator)(**facts.trials.state).case() if regulator else {}
    return Outcome(found, case, name, as_lines(name, journal(), found.ending) if trial.export else "")

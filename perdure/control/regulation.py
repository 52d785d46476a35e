"""Giving a job's regulator its say. Its state is in the journal; with the plain one, nothing here costs anything."""

import logging
from collections.abc import Sequence

from perdure.control import policy, regulators
from perdure.control.handoff import handoff
from perdure.control.regulators import Move, Objection, Regulator
from perdure.errors import Invalid
from perdure.journal.entries import Regulate
from perdure.run import Halt, Run
from perdure.schema.checks import WorldCheck
from perdure.schema.jobs import Verdict

log = logging.getLogger(__name__)


async def review(run: Run) -> None:
    """As a cycle opens. The model is told only the notes that are new."""
    if not (regulator := await _regulator(run)):
        return
    error, freedom, notes, stop = regulator.review(await _progress(run))
    told = run.facts.trials.told if run.state.epoch_cycles else ()
    news = [note for note in notes if note not in told]
    _keep(run, regulator, error=round(error, 3), freedom=round(freedom, 3), notes=news, standing=list(notes))
    if stop:
        detail = f"the {run.facts.agent.regulator} regulator handed off: {stop}; steer the job, resume it or cancel it"
        raise Halt(status="blocked", reason="stuck", detail=detail, handoff=handoff(run))


async def objection(run: Run, tool: str) -> Objection | None:
    regulator = await _regulator(run)
    return regulator.admit(_move(run, tool)) if regulator else None


async def judged(run: Run, tool: str, verdict: Verdict) -> None:
    if regulator := await _regulator(run):
        regulator.judged(_move(run, tool), verdict)
        _keep(run, regulator)


async def close_case(run: Run) -> None:
    """Whenever the job ends or calls for a person. A job has one case, however often that happens."""
    name, trials, job = run.facts.agent.regulator, run.facts.trials, run.facts.job
    is_trial = job.world or job.visit or job.barriers  # It says nothing of the agent's real tools.
    if trials.regulator != name or is_trial:
        return
    try:
        case = regulators.maker(name)(**trials.state).case()
    except Exception:  # An extension's fault must not keep the job from halting.
        log.exception("the %s regulator gave no case", name)
    else:
        await run.runtime.records.save(run.lease.agent, name, run.lease.job, case)


async def _regulator(run: Run) -> Regulator | None:
    name, trials = run.facts.agent.regulator, run.facts.trials
    if name == "plain":
        return None
    try:
        make = regulators.maker(name)
    except Invalid as error:
        raise Halt(status="blocked", reason="stuck", detail=f"{error.cause}. Mend that, and resume.") from None
    if trials.regulator != name:
        regulator = make()
        frozen = run.facts.job.record
        regulator.begin(await run.runtime.records.load(run.lease.agent, name) if frozen is None else frozen)
        return regulator
    regulator = make(**trials.state)
    if trials.forgiven:
        regulator.forgive()
    return regulator


def _keep(run: Run, regulator: Regulator, **reading: float | Sequence[str]) -> None:
    run.add(Regulate.model_validate({"regulator": run.facts.agent.regulator, "state": regulator.state(), **reading}))


def _move(run: Run, tool: str) -> Move:
    world = run.facts.job.world
    action = world.tools.get(tool) if world else None
    return Move(tool, bool(action and action.release) or policy.names(run.facts.agent.releases, tool))


async def _progress(run: Run) -> float:
    agenda, world = run.facts.agenda, run.facts.job.world
    if world and run.surroundings:
        held = [(await run.surroundings.look(WorldCheck(facts=[fact]))).passed for fact in world.goal]
    else:
        held = [*map(agenda.passed, agenda.checks), *(agenda.status(task) == "passed" for task in agenda.tasks())]
    return sum(held) / max(len(held), 1)

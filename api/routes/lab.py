"""The parts of the lab that live in the service: critics' flags, regulators' records, and evolutions."""

import secrets

from fastapi import APIRouter

from api.parameters import Cursor, Id, IdFilter, Limit, NameCursor, Number
from api.routes.agents import put_agent
from api.service import Admin, Reader
from perdure.control import regulators
from perdure.errors import Conflict, Invalid, NotFound
from perdure.models.registry import validate_name
from perdure.schema.agents import Agent, AgentChange, AgentSpec
from perdure.schema.base import Page
from perdure.schema.critic import Flag, FlagRuling, Silence, Voice
from perdure.schema.evolution import Ending, Evolution, EvolutionSpec
from perdure.schema.worlds import TrackRecord
from perdure.store import agents, evolutions, flags, records

router = APIRouter(prefix="/v1", tags=["lab"])


@router.get("/flags")
async def list_flags(
    caller: Reader, agent: IdFilter = None, job: IdFilter = None, limit: Limit = 100, cursor: Cursor = None
) -> Page[Flag]:
    """What critics found contradicted, oldest first, with those that were withheld."""
    return await flags.search(caller.database, agent, job, limit, cursor)


@router.post("/flags/{flag}")
async def rule_on_flag(caller: Admin, flag: Number, ruling: FlagRuling) -> Flag:
    """Dismissals can take a critic's voice, so they are its owner's to make."""
    async with caller.database.transaction() as transaction:
        ruled = await flags.rule(transaction, flag, ruling.upheld, caller.name)
        await caller.audit(transaction, "flag.uphold" if ruling.upheld else "flag.dismiss", ruled.job, flag=flag)
    return ruled


@router.get("/agents/{name}/critic")
async def get_critic(caller: Reader, name: Id) -> Voice:
    await agents.get(caller.database, name)
    return await flags.voice(caller.database, name)


@router.put("/agents/{name}/critic")
async def silence_critic(caller: Admin, name: Id, silence: Silence) -> Voice:
    """A silenced critic still judges and logs."""
    async with caller.database.transaction() as transaction:
        await agents.get(transaction, name)
        await flags.silence(transaction, name, caller.name if silence.silenced else None)
        await caller.audit(transaction, "critic.stop" if silence.silenced else "critic.start", name)
    return await flags.voice(caller.database, name)


@router.get("/agents/{name}/record")
async def get_record(caller: Reader, name: Id) -> TrackRecord:
    """That of the agent's present regulator."""
    regulator = (await agents.get(caller.database, name)).regulator
    return TrackRecord(regulator=regulator, cases=await records.StoredRecords(caller.database).load(name, regulator))


@router.put("/agents/{name}/record")
async def put_record(caller: Admin, name: Id, record: TrackRecord) -> TrackRecord:
    """Replace it, for the jobs that begin from now on."""
    regulators.vet(record.regulator, record.cases)
    async with caller.database.transaction() as transaction:
        if (agent := await agents.lock(transaction, name)) is None:
            raise NotFound(f"there is no agent {name}")
        if agent.regulator != record.regulator:
            raise Conflict(f"agent {name} has the {agent.regulator} regulator, and the record is of {record.regulator}")
        await records.replace(transaction, name, record.regulator, record.cases)
        await caller.audit(transaction, "record.put", name, regulator=record.regulator, cases=len(record.cases))
    return record


@router.post("/evolutions", status_code=201)
async def start_evolution(caller: Admin, spec: EvolutionSpec) -> Evolution:
    """It changes no agent until it is applied."""
    spec, evolution = await caller.service.masked(spec), secrets.token_hex(6)
    for model in filter(None, (spec.model, *spec.limits.models)):
        validate_name(model)
    for regulator in spec.limits.regulators:
        regulators.maker(regulator)
    async with caller.database.transaction() as transaction:
        if (origin := await agents.lock(transaction, spec.agent)) is None:
            raise Invalid(f"there is no agent {spec.agent}", "agent")
        await evolutions.create(transaction, evolution, spec, origin, caller.name)
        await caller.audit(transaction, "evolution.start", evolution, agent=spec.agent, limits=spec.limits)
    await caller.service.dispatcher.evolve(evolution)
    return await get_evolution(caller, evolution)


@router.get("/evolutions")
async def list_evolutions(caller: Reader, limit: Limit = 20, cursor: NameCursor = None) -> Page[Evolution]:
    return await evolutions.search(caller.database, limit, cursor)


@router.get("/evolutions/{evolution}")
async def get_evolution(caller: Reader, evolution: Id) -> Evolution:
    return (await evolutions.get(caller.database, evolution))[0]


@router.post("/evolutions/{evolution}/stop")
async def stop_evolution(caller: Admin, evolution: Id) -> Evolution:
    """The trials under way are finished first."""
    async with caller.database.transaction() as transaction:
        await evolutions.get(transaction, evolution)
        await evolutions.end(transaction, evolution, Ending(trouble=f"it was stopped by {caller.name}"))
        await caller.audit(transaction, "evolution.stop", evolution)
    return await get_evolution(caller, evolution)


@router.post("/evolutions/{evolution}/apply")
async def apply_evolution(caller: Admin, evolution: Id) -> Agent:
    """Give the agent the winner's settings, if the exam found it better."""
    from perdure.lab.evolution.genomes import expressed

    found, _ = await evolutions.get(caller.database, evolution)
    if not (found.exam and found.exam.better):
        why = "its winner did no better on unseen seeds" if found.exam else found.trouble or "it is still running"
        raise Conflict(f"evolution {evolution} cannot be applied: {why}")
    agent: AgentSpec = await agents.get(caller.database, found.spec.agent)
    fields = expressed(found.exam.winner.genome, found.exam.origin.genome, agent)
    return await put_agent(caller, found.spec.agent, AgentChange(**fields, reason=f"evolution {evolution}"))

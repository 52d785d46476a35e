"""Teams, their ledgers, and agents' mail and keys."""

from fastapi import APIRouter

from api.actions.agents import change_agent
from api.actions.jobs import submit
from api.parameters import Cursor, Id, IdempotencyKey, Limit
from api.service import Admin, Caller, Operator, Reader
from perdure.errors import NotFound
from perdure.schema.agents import AgentChange
from perdure.schema.base import Page, validated
from perdure.schema.jobs import Job, JobSpec, Lineup
from perdure.schema.teams import AgentKey, Company, LedgerEntry, Letter, LetterSpec, Team, TeamSpec
from perdure.store import agents, branches, family, jobs, ledger, letters
from perdure.teams.ledger import Ledger

router = APIRouter(prefix="/v1", tags=["teams"])


@router.post("/teams", status_code=201)
async def start_team(caller: Operator, spec: TeamSpec, idempotency_key: IdempotencyKey = None) -> Job:
    """Answers with the team's own job, which is followed and directed like any other."""
    members = await _make_agents(caller, spec.company) if spec.company else spec.members
    lineup = Lineup(members=members, **spec.model_dump(exclude={"members", "company", "job"}))
    job = await submit(caller, validated(JobSpec, dict(spec.job) | {"team": lineup}), idempotency_key)
    return await jobs.get(caller.database, job)


async def _make_agents(caller: Caller, company: Company) -> list[str]:
    caller.require("admin", "making a company's agents")
    names = {f"{company.name}-{member}": spec for member, spec in company.members.items()}
    for name, spec in names.items():
        peers = [*spec.peers, *(other for other in names if other != name)]
        await change_agent(
            caller, name, AgentChange(**spec.model_dump(exclude_unset=True, by_alias=True) | {"peers": peers})
        )
    return list(names)


@router.get("/teams")
async def list_teams(caller: Reader, limit: Limit = 100, cursor: Cursor = None) -> Page[Job]:
    """Their own jobs, newest first."""
    teams, following = await family.teams(caller.database, limit, cursor)
    return Page(items=(await jobs.among(caller.database, teams))[::-1], next=following)


@router.get("/teams/{team}")
async def get_team(caller: Reader, team: Id) -> Team:
    job, lineup = await jobs.get(caller.database, team), (await branches.spec(caller.database, team)).team
    if lineup is None:
        raise NotFound(f"job {team} is not a team's")
    members = list((await family.children(caller.database, team)).values())
    return Team(job=job, lineup=lineup, members=members, board=await ledger.board(caller.database, team))


@router.get("/teams/{team}/ledger")
async def read_ledger(caller: Reader, team: Id) -> Page[LedgerEntry]:
    """Oldest first. Every signature is checked, and a ledger that was tampered with gets 409."""
    await jobs.get(caller.database, team)
    return Page(items=await Ledger(caller.database, caller.service.vault, team).read())


@router.get("/agents/{name}/keys")
async def list_keys(caller: Reader, name: Id) -> Page[AgentKey]:
    """The public keys with which the agent has signed ledger entries."""
    await agents.get(caller.database, name)
    return Page(items=await ledger.keys(caller.database, [name]))


@router.delete("/agents/{name}/keys", status_code=204)
async def revoke_key(caller: Admin, name: Id) -> None:
    """What the key signs from now on is refused. The agent gets a new one when it next writes."""
    await agents.get(caller.database, name)
    async with caller.database.transaction() as transaction:
        await ledger.revoke_key(transaction, name)
        await caller.audit(transaction, "agent.revoke_key", name)


@router.post("/agents/{name}/messages", status_code=201)
async def send_message(caller: Operator, name: Id, spec: LetterSpec, idempotency_key: IdempotencyKey = None) -> Letter:
    """The agent reads it as information, in its present job or its next. To instruct a job, steer it."""
    spec, key = await caller.service.masked(spec), idempotency_key and f"{name} {idempotency_key}"
    async with caller.database.transaction() as transaction:
        letter = await letters.post(transaction, caller.name, name, spec.text, key)
        await caller.audit(transaction, "agent.message", name, message=letter.id)
    await caller.service.dispatcher.wake([letter.job] if letter.job else [])
    return letter


@router.get("/agents/{name}/messages")
async def list_messages(caller: Reader, name: Id, limit: Limit = 100, cursor: Cursor = None) -> Page[Letter]:
    """Those sent to the agent, newest first."""
    await agents.get(caller.database, name)
    return await letters.search(caller.database, name, limit, cursor)

"""The first page: what needs a person, and then how things stand."""

from fastapi import APIRouter, Request, Response

from api.console.forms import Fields
from api.console.rendering import back, page
from api.parameters import Id, Number
from api.routes.agents import list_workers
from api.routes.approvals import decide_approval, list_approvals
from api.routes.proposals import decide_proposal, list_proposals
from api.routes.schedules import get_schedule
from api.service import Operator, Reader
from perdure.schema.approvals import Decision
from perdure.schema.base import validated
from perdure.schema.proposals import ProposalDecision
from perdure.store import jobs, overview

SHOWN = 10
DAYS = 30

router = APIRouter()


@router.get("/")
async def home(request: Request, caller: Reader) -> Response:
    database, asks = caller.database, await list_approvals(caller, limit=SHOWN)
    return page(
        request,
        "home",
        asks=asks,
        askers={job.id: job for job in await jobs.among(database, [ask.job for ask in asks.items])},
        stalled=await overview.stalled(database, SHOWN),
        proposals=(await list_proposals(caller, limit=SHOWN)).items,
        live=await overview.live(database, SHOWN),
        ended=await overview.ended(database, 5),
        coming=[await get_schedule(caller, name) for name in await overview.coming(database, 5)],
        workers=(await list_workers(caller)).items,
        spend=await overview.spend(database, DAYS),
    )


@router.post("/approvals/{approval}")
async def rule(request: Request, caller: Operator, approval: Id, form: Fields) -> Response:
    await decide_approval(caller, approval, validated(Decision, form.given("approve", "answer", "reason")))
    return back(request)


@router.post("/proposals/{proposal}")
async def take_up(request: Request, caller: Operator, proposal: Number, form: Fields) -> Response:
    decision = validated(ProposalDecision, form.given("approve") | {"checks": form.job()["checks"]})
    await decide_proposal(caller, proposal, decision)
    return back(request)

"""Follow-up goals that agents have proposed."""

from fastapi import APIRouter

from api.actions.jobs import authorise
from api.parameters import Cursor, Limit, Number
from api.service import Operator, Reader
from perdure.schema.base import Page
from perdure.schema.proposals import Proposal, ProposalDecision, ProposalStatus
from perdure.store import proposals

router = APIRouter(prefix="/v1/proposals", tags=["proposals"])


@router.get("")
async def list_proposals(
    caller: Reader, status: ProposalStatus = "pending", limit: Limit = 100, cursor: Cursor = None
) -> Page[Proposal]:
    """Oldest first."""
    return await proposals.search(caller.database, status, limit, cursor)


@router.post("/{proposal}")
async def decide_proposal(caller: Operator, proposal: Number, decision: ProposalDecision) -> Proposal:
    """Once only. An accepted proposal names its new job."""
    if not decision.approve:
        async with caller.database.transaction() as transaction:
            declined = await proposals.decide(transaction, proposal, None, caller.name)
            await caller.audit(transaction, "proposal.decline", declined.source, proposal=proposal)
        return declined
    found = await proposals.get(caller.database, proposal)
    spec = found.spec.model_copy(update={"checks": decision.checks})
    authorise(caller, spec)
    return await caller.service.intake.accept(found.model_copy(update={"spec": spec}), caller.name)

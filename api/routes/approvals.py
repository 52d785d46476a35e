"""What jobs ask of people, and people's answers."""

from typing import Literal

from fastapi import APIRouter

from api.parameters import Cursor, Id, IdFilter, Limit
from api.service import Operator, Reader
from perdure.errors import Invalid
from perdure.schema.approvals import Approval, ApprovalStatus, Decision, Ruling
from perdure.schema.base import Page
from perdure.store import approvals

router = APIRouter(prefix="/v1/approvals", tags=["approvals"])


@router.get("")
async def list_approvals(
    caller: Reader,
    job: IdFilter = None,
    status: Literal[ApprovalStatus, "all"] = "pending",
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Approval]:
    """Approvals, questions and sign-offs, oldest first."""
    return await approvals.search(caller.database, job, None if status == "all" else status, limit, cursor)


@router.get("/{approval}")
async def get_approval(caller: Reader, approval: Id) -> Approval:
    return await approvals.get(caller.database, approval)


@router.post("/{approval}")
async def decide_approval(caller: Operator, approval: Id, decision: Decision) -> Approval:
    """Once only. A question takes `answer`; anything else takes `approve`. The model reads the reason."""
    decision = await caller.service.masked(decision)
    ruling = _ruling(await approvals.get(caller.database, approval), decision, caller.name)
    async with caller.database.transaction() as transaction:
        ruled = await approvals.rule(transaction, approval, ruling)
        told = ruled.model_dump(include={"id", "kind", "prompt", "tool", "arguments", "reason", "answer"})
        await caller.audit(transaction, f"approval.{ruling.status}", ruled.job, **told)
    await caller.service.dispatcher.wake([ruled.job])
    return ruled


def _ruling(asked: Approval, decision: Decision, by: str) -> Ruling:
    if decision.approve is False:
        return Ruling(status="denied", reason=decision.reason, decided_by=by)
    if asked.kind != "question":
        if decision.approve is None:
            raise Invalid("say true or false: this is an approval, not a question", "approve")
        return Ruling(status="approved", reason=decision.reason, decided_by=by)
    answer = decision.answer or decision.reason or asked.default
    if answer is None:
        raise Invalid("this is a question, so it needs one", "answer")
    if asked.options:
        chosen = [option for option in asked.options if option.casefold() == answer.strip().casefold()]
        if not chosen:
            raise Invalid(f"must be one of: {', '.join(asked.options)}", "answer")
        answer = answer if answer in chosen else chosen[0]
    return Ruling(status="answered", answer=answer, decided_by=by)

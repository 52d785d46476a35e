"""What jobs have asked of people. Each request is ruled on once, and the ruling goes to the job's inbox."""

import json

from perdure.errors import Conflict, NotFound
from perdure.journal.entries import Request
from perdure.journal.messages import Ruled
from perdure.schema.approvals import Approval, ApprovalStatus, Ruling
from perdure.schema.base import Page
from perdure.store import inbox
from perdure.store.database import Row, Session
from perdure.store.paging import page

_STATUS = "coalesce(ruling ->> 'status', CASE WHEN expires_at <= now() THEN 'expired' ELSE 'pending' END)"
_VIEW = f"SELECT *, {_STATUS} AS status FROM approvals"


def _approval(row: Row) -> Approval:
    return Approval.model_validate(json.loads(row["ask"]) | json.loads(row["ruling"] or "{}") | dict(row))


async def post(session: Session, job: str, request: Request) -> None:
    await session.execute(
        "INSERT INTO approvals (id, job, ask, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        *(request.id, job, request.ask.model_dump_json(), request.expires_at),
    )


async def get(session: Session, request: str) -> Approval:
    row = await session.fetchrow(f"{_VIEW} WHERE id = $1", request)
    if row is None:
        raise NotFound(f"there is no approval {request}")
    return _approval(row)


async def search(
    session: Session, job: str | None, status: ApprovalStatus | None, limit: int, cursor: int | None
) -> Page[Approval]:
    """Oldest first. A job's include its descendants'."""
    conditions = [
        "n > $1",
        "job IN (SELECT $3 UNION ALL SELECT descendants_of($3))" if job else "$3::text IS NULL",
        f"($4::text IS NULL OR {_STATUS} = $4)",
    ]
    if status == "pending":
        conditions.append("ruling IS NULL")
    query = f"{_VIEW} WHERE {' AND '.join(conditions)} ORDER BY n LIMIT $2"
    return page(await session.fetch(query, cursor or 0, limit + 1, job, status), limit, "n", _approval)


async def rule(transaction: Session, request: str, ruling: Ruling) -> Approval:
    # The job first, as in every other writer's order of locks.
    await transaction.execute(
        "SELECT FROM jobs WHERE id = (SELECT job FROM approvals WHERE id = $1) FOR NO KEY UPDATE", request
    )
    ruled = await transaction.fetchval(
        """
        UPDATE approvals SET ruling = $2, decided_at = now()
        WHERE id = $1 AND ruling IS NULL AND ($3 OR expires_at IS NULL OR expires_at > now()) RETURNING true
        """,
        *(request, ruling.model_dump_json(), ruling.status == "expired"),
    )
    approval = await get(transaction, request)
    if not ruled:
        raise Conflict(f"{request} is already {approval.status}")
    await inbox.send(
        transaction, approval.job, Ruled(by=ruling.decided_by or "perdure", request=request, ruling=ruling)
    )
    return approval


async def withdraw(session: Session, requests: list[str]) -> None:
    await session.execute(
        """UPDATE approvals SET ruling = '{"status": "withdrawn"}', decided_at = now()
        WHERE id = ANY($1) AND ruling IS NULL""",
        requests,
    )

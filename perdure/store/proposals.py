"""Follow-up goals. Each is decided once."""

from perdure.errors import Conflict, NotFound
from perdure.schema.base import Page
from perdure.schema.jobs import JobSpec
from perdure.schema.proposals import Proposal, ProposalStatus
from perdure.store.database import Row, Session
from perdure.store.paging import page


def _proposal(row: Row) -> Proposal:
    return Proposal.model_validate(dict(row) | {"spec": JobSpec.model_validate_json(row["spec"])})


async def post(session: Session, key: str, source: str, spec: JobSpec, reason: str) -> tuple[Proposal, int]:
    """The proposal that this key made, and its generation."""
    [row] = await session.fetch(
        """
        INSERT INTO proposals (key, source, generation, spec, reason)
        SELECT $1, $2, 1 + coalesce(max(generation), 0), $3, $4 FROM proposals WHERE job = $2
        ON CONFLICT (key) DO UPDATE SET key = excluded.key RETURNING *
        """,
        *(key, source, spec.model_dump_json(by_alias=True), reason),
    )
    return _proposal(row), row["generation"]


async def get(session: Session, proposal: int) -> Proposal:
    row = await session.fetchrow("SELECT * FROM proposals WHERE id = $1", proposal)
    if row is None:
        raise NotFound(f"there is no proposal {proposal}")
    return _proposal(row)


async def decide(transaction: Session, proposal: int, job: str | None, by: str | None) -> Proposal:
    """Accepted if it becomes a job. `by` is None where the agent's autonomy decided."""
    decided = await transaction.fetchval(
        """
        UPDATE proposals SET job = $2, decided_by = $3,
            status = CASE WHEN $2::text IS NULL THEN 'declined' ELSE 'accepted' END,
            generation = CASE WHEN $3::text IS NULL THEN generation ELSE 0 END
        WHERE id = $1 AND status = 'pending' RETURNING true
        """,
        *(proposal, job, by),
    )
    found = await get(transaction, proposal)
    if not decided:
        raise Conflict(f"proposal {proposal} is already {found.status}")
    return found


async def search(session: Session, status: ProposalStatus, limit: int, cursor: int | None) -> Page[Proposal]:
    """Oldest first."""
    query = "SELECT * FROM proposals WHERE status = $1 AND id > $2 ORDER BY id LIMIT $3"
    return page(await session.fetch(query, status, cursor or 0, limit + 1), limit, "id", _proposal)

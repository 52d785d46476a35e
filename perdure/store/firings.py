"""A schedule's history: one firing for each time that came, whatever was made of it."""

from collections.abc import Sequence
from typing import NamedTuple

from perdure.errors import NotFound
from perdure.schedules.reckoning import Due
from perdure.schema.base import Page
from perdure.schema.schedules import Cause, Firing, FiringStatus
from perdure.store.database import Session
from perdure.store.paging import NEWEST, page

KEPT = 10_000

VIEW = """
    SELECT firings.*, jobs.status AS job_status, jobs.pulse ->> 'outcome' AS job_outcome
    FROM firings LEFT JOIN jobs ON jobs.id = firings.job
"""


class Unfinished(NamedTuple):
    job: str
    status: str
    reason: str | None
    handoff: str | None


class LastRun(NamedTuple):
    job: str
    outcome: str
    result: str


async def add(session: Session, schedule: str, dues: Sequence[Due]) -> list[int]:
    """A time that already has a run, or waits for one, is left out."""
    if not dues:
        return []
    rows = await session.fetch(
        f"""
        WITH forgotten AS (
            DELETE FROM firings WHERE schedule = $1 AND NOT live AND status <> 'waiting'
              AND id <= (SELECT id FROM firings WHERE schedule = $1 ORDER BY id DESC OFFSET {KEPT} LIMIT 1)
        )
        INSERT INTO firings (schedule, due_at, cause, status, detail, times)
        SELECT $1, * FROM unnest($2::timestamptz[], $3::text[], $4::text[], $5::text[], $6::bigint[])
        ON CONFLICT DO NOTHING RETURNING id
        """,
        *(schedule, *zip(*dues, strict=True)),
    )
    return [row["id"] for row in rows]


async def get(session: Session, ids: Sequence[int]) -> list[Firing]:
    return [Firing(**row) for row in await session.fetch(f"{VIEW} WHERE firings.id = ANY($1) ORDER BY due_at", ids)]


async def history(session: Session, schedule: str, limit: int, cursor: int | None) -> Page[Firing]:
    """Newest first."""
    if not await session.fetchval("SELECT true FROM schedules WHERE name = $1", schedule):
        raise NotFound(f"there is no schedule {schedule}")
    query = f"{VIEW} WHERE schedule = $1 AND firings.id < $2 ORDER BY firings.id DESC LIMIT $3"
    return page(await session.fetch(query, schedule, cursor or NEWEST, limit + 1), limit, "id", lambda r: Firing(**r))


async def next_waiting(session: Session, schedule: str) -> Firing | None:
    """The present goes ahead of the past."""
    row = await session.fetchrow(
        """
        SELECT * FROM firings WHERE schedule = $1 AND status = 'waiting'
        ORDER BY cause IN ('catch_up', 'backfill'), due_at LIMIT 1
        """,
        schedule,
    )
    return Firing(**row) if row else None


async def decide(
    session: Session, firing: int, status: FiringStatus, detail: str | None = None, job: str | None = None
) -> None:
    await session.execute(
        "UPDATE firings SET status = $2, detail = $3, job = $4, live = $4::text IS NOT NULL, at = now() WHERE id = $1",
        *(firing, status, detail, job),
    )


async def drop_waiting(session: Session, schedule: str, detail: str, cause: Cause | None = None) -> None:
    await session.execute(
        """
        UPDATE firings SET status = 'skipped', detail = $2, at = now()
        WHERE schedule = $1 AND status = 'waiting' AND cause = coalesce($3, cause)
        """,
        *(schedule, detail, cause),
    )


async def unfinished(session: Session, schedule: str) -> list[Unfinished]:
    """Read from the jobs themselves, so there is no flag that could fail to clear."""
    rows = await session.fetch(
        """
        SELECT job, jobs.status, reason, report ->> 'handoff' FROM firings JOIN jobs ON jobs.id = job
        WHERE schedule = $1 AND live AND ended_at IS NULL ORDER BY firings.id
        """,
        schedule,
    )
    return [Unfinished(*row) for row in rows]


async def last_run(session: Session, schedule: str) -> LastRun | None:
    """The latest run that called the model and ended done."""
    row = await session.fetchrow("SELECT job, outcome, result FROM last_runs WHERE schedule = $1", schedule)
    return LastRun(*row) if row else None

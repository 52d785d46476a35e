"""Which jobs' workflows must be woken, or started again."""

from collections.abc import Sequence
from typing import NamedTuple

from perdure.store import locks
from perdure.store.database import Database, Session
from perdure.store.locks import Lock

# Ranking a long line is slow, and needless while all of it is already owed a wake-up.
_ADMIT = """
    UPDATE jobs SET owed_at = now() WHERE id IN (SELECT next_in_line($1)) AND owed_at IS NULL
        AND EXISTS (SELECT FROM jobs WHERE agent = $1 AND status = 'queued' AND NOT slot AND owed_at IS NULL)
    RETURNING id
"""


class Listing(NamedTuple):
    """What starting a job's workflow takes."""

    id: str
    agent: str
    host: str
    goal: str


async def admit(database: Database, agent: str, released: Sequence[str]) -> list[str]:
    """The queued jobs that can now start: the agent's own, and any that waited for a released job's folder."""
    neighbours = await database.fetch(
        """
        SELECT DISTINCT sharing.agent FROM jobs, jobs_sharing(host, workspace) sharing
        WHERE jobs.id = ANY($1) AND jobs.ended_at IS NOT NULL
        """,
        released,
    )
    admitted = []
    for name in {agent, *(row["agent"] for row in neighbours)}:
        async with database.transaction() as transaction:
            # With this lock, a job that has just failed to take a slot is seen to be in line.
            await locks.take(transaction, Lock.SLOTS, name)
            admitted += [row["id"] for row in await transaction.fetch(_ADMIT, name)]
    return admitted


async def is_awaited(session: Session, job: str) -> bool:
    """Whether a job is parked in line behind this one. One that has yet to look for a slot will find it free."""
    return bool(
        await session.fetchval(
            """
            SELECT EXISTS (
                SELECT FROM jobs WHERE agent = me.agent AND status = 'queued' AND NOT slot AND owed_at IS NULL
            ) OR EXISTS (SELECT FROM jobs_sharing(me.host, me.workspace))
            FROM jobs me WHERE id = $1
            """,
            job,
        )
    )


async def agents_with_a_line(session: Session) -> list[str]:
    rows = await session.fetch("SELECT DISTINCT agent FROM jobs WHERE status = 'queued' AND NOT slot")
    return [row["agent"] for row in rows]


async def overdue(session: Session, limit: int) -> list[str]:
    """Jobs whose wake-up may have been lost. Each is offered again a minute later, until a worker takes it."""
    rows = await session.fetch(
        """
        UPDATE jobs SET owed_at = now() + interval '55 seconds' WHERE id IN (
            SELECT id FROM jobs
            WHERE owed_at < now() - interval '5 seconds' AND ended_at IS NULL
              AND host IN (SELECT host FROM live_workers)
            ORDER BY owed_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED
        ) RETURNING id
        """,
        limit,
    )
    return [row["id"] for row in rows]


async def count_owed(session: Session, among: Sequence[str]) -> int:
    """How many of these jobs no worker has taken up since they were offered."""
    count: int = await session.fetchval("SELECT count(owed_at) FROM jobs WHERE id = ANY($1)", among)
    return count


async def is_piling_up(session: Session, jobs: int) -> bool:
    """Whether this many jobs are owed a wake-up, with no worker anywhere."""
    piling: bool = await session.fetchval(
        """
        SELECT NOT EXISTS (SELECT FROM live_workers)
            AND EXISTS (SELECT FROM jobs WHERE owed_at IS NOT NULL AND ended_at IS NULL OFFSET $1)
        """,
        jobs,
    )
    return piling


async def being_cancelled(session: Session, among: Sequence[str]) -> list[str]:
    query = "SELECT DISTINCT job FROM inbox WHERE job = ANY($1) AND body::json ->> 'type' = 'cancel'"
    return [row["job"] for row in await session.fetch(query, among)]


async def owe(session: Session, jobs: Sequence[str]) -> None:
    """Make these jobs overdue now."""
    query = "UPDATE jobs SET owed_at = now() - interval '1 minute' WHERE id = ANY($1) AND ended_at IS NULL"
    await session.execute(query, jobs)


async def unfinished(session: Session, among: Sequence[str] | None = None) -> list[Listing]:
    query = "SELECT id, agent, host, left(goal, 2000) FROM jobs WHERE ended_at IS NULL"
    if among is None:
        return [Listing(*row) for row in await session.fetch(f"{query} ORDER BY n")]
    return [Listing(*row) for row in await session.fetch(f"{query} AND id = ANY($1) ORDER BY n", among)]

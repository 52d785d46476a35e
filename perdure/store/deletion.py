"""Deleting jobs: their rows at once, and their files when a worker on their host next looks."""

from datetime import timedelta
from pathlib import Path

from perdure.errors import Conflict, NotFound
from perdure.store.database import Session


async def delete_job(transaction: Session, job: str) -> None:
    """The only way by which a job goes. A folder that the job was given is never touched."""
    row = await transaction.fetchrow("SELECT status, ended_at FROM jobs WHERE id = $1 FOR UPDATE", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    if row["ended_at"] is None:
        raise Conflict(f"job {job} is {row['status']}; cancel it before you delete it")
    await transaction.execute(
        """
        WITH gone AS (DELETE FROM jobs WHERE id = $1 RETURNING host, folder, workspace, managed),
            journal AS (DELETE FROM entries WHERE job = $1)
        INSERT INTO remains SELECT host, folder FROM gone UNION SELECT host, workspace FROM gone WHERE managed
        ON CONFLICT DO NOTHING
        """,
        job,
    )


async def expired(session: Session, age: timedelta, limit: int) -> list[str]:
    query = "SELECT id FROM jobs WHERE ended_at < now() - $1::interval ORDER BY ended_at LIMIT $2"
    return [row["id"] for row in await session.fetch(query, age, limit)]


async def remains(session: Session, host: str, limit: int) -> list[Path]:
    """The folders that can go now. One in which another job was told to work stays for as long as that job does."""
    rows = await session.fetch(
        """
        SELECT path FROM remains WHERE host = $1 AND NOT EXISTS (
            SELECT FROM jobs WHERE NOT managed AND jobs.host = $1 AND workspace >= path AND workspace < path || '0'
        ) LIMIT $2
        """,
        *(host, limit),
    )
    return [Path(row["path"]) for row in rows]


async def cleared(session: Session, host: str, path: Path) -> None:
    await session.execute("DELETE FROM remains WHERE host = $1 AND path = $2", host, str(path))

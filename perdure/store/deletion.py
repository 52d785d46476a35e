"""Deleting jobs: their rows at once, and their files when a worker on their host next looks."""

from datetime import timedelta
from pathlib import Path

from perdure.errors import Conflict, NotFound
from perdure.store import locks
from perdure.store.database import Session
from perdure.store.locks import Lock
from perdure.workspace.snapshots import Snapshots

_AWAITED = """(EXISTS (SELECT FROM jobs root WHERE root.id = jobs.ancestors[1] AND root.ended_at IS NULL) OR EXISTS (
    SELECT FROM inherited JOIN jobs fork ON fork.id = inherited.job
    WHERE source = jobs.id AND fork.forked_from = jobs.id AND fork.ended_at IS NULL AND fork.head = fork.base
))"""


async def delete_job(transaction: Session, job: str) -> None:
    """The only way by which a job goes. A folder that the job was given is never touched."""
    await locks.take(transaction, Lock.NEW_JOBS)  # No fork is being made.
    row = await transaction.fetchrow(f"SELECT *, {_AWAITED} AS awaited FROM jobs WHERE id = $1 FOR UPDATE", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    if row["ended_at"] is None:
        raise Conflict(f"job {job} is {row['status']}; cancel it before you delete it")
    if row["awaited"]:
        raise Conflict(f"job {job} is still needed, by a parent that has not ended or a fork that has not started")
    parts = await transaction.fetch("SELECT source FROM parts_of($1)", job)
    await transaction.execute("DELETE FROM jobs WHERE id = $1", job)
    shadow = Snapshots.place(Path(row["folder"]), row["shadow"])
    folders = [row["folder"], *([row["workspace"]] if row["managed"] else [])]
    folders += [
        str(shadow / "refs/jobs" / part["source"]) for part in parts if await _trim(transaction, part["source"])
    ]
    if not await transaction.fetchval("SELECT true FROM jobs WHERE shadow = $1 LIMIT 1", row["shadow"]):
        folders.append(str(shadow))
    await transaction.execute(
        "INSERT INTO remains SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING", row["host"], folders
    )


async def _trim(transaction: Session, source: str) -> bool:
    """Of a deleted job, keep only what a fork inherits. Returns whether nothing is left."""
    return bool(
        await transaction.fetchval(
            """
            WITH kept AS (
                SELECT coalesce(max(last), 0) AS last FROM inherited WHERE source = $1
                HAVING NOT EXISTS (SELECT FROM jobs WHERE id = $1)
            ), journal AS (DELETE FROM entries USING kept WHERE job = $1 AND seq > last),
               images AS (DELETE FROM blobs USING kept WHERE job = $1 AND last = 0)
            SELECT last = 0 FROM kept
            """,
            source,
        )
    )


async def expired(session: Session, age: timedelta, limit: int) -> list[str]:
    query = f"SELECT id FROM jobs WHERE ended_at < now() - $1::interval AND NOT {_AWAITED} ORDER BY ended_at LIMIT $2"
    return [row["id"] for row in await session.fetch(query, age, limit)]


async def remains(session: Session, host: str, limit: int) -> list[Path]:
    """The folders that can go now. One in which another job was told to work, or keeps snapshots, stays with it."""
    rows = await session.fetch(
        """
        SELECT path FROM remains WHERE host = $1 AND NOT EXISTS (
            SELECT FROM jobs WHERE NOT managed AND jobs.host = $1 AND workspace >= path AND workspace < path || '0'
        ) AND NOT EXISTS (SELECT FROM jobs WHERE shadow = right(path, 32)) LIMIT $2
        """,
        *(host, limit),
    )
    return [Path(row["path"]) for row in rows]


async def cleared(session: Session, host: str, path: Path) -> None:
    await session.execute("DELETE FROM remains WHERE host = $1 AND path = $2", host, str(path))

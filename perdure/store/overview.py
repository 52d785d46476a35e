"""What the console shows at a glance. No query here reads more as ended jobs pile up, or as a journal grows."""

from datetime import date

from perdure.journal.chain import Link
from perdure.schema.jobs import Job
from perdure.store import jobs
from perdure.store.database import TODAY, Session


async def _jobs(session: Session, query: str, *arguments: object) -> list[Job]:
    ids = [row[0] for row in await session.fetch(query, *arguments)]
    found = {job.id: job for job in await jobs.among(session, ids)}
    return [found[job] for job in ids if job in found]


async def stalled(session: Session, limit: int) -> list[Job]:
    """Those that need a person and have put nothing to one, oldest first. A conversation at rest needs nobody."""
    query = """
        SELECT id FROM jobs WHERE status = 'blocked' AND reason NOT IN ('approval', 'question', 'turn')
            AND (reason = 'budget' OR pulse ->> 'awaits_children' IS DISTINCT FROM 'true')
            AND (reason <> 'budget' OR parent IS NULL)
        ORDER BY n LIMIT $1
    """
    return await _jobs(session, query, limit)


async def live(session: Session, limit: int) -> list[Job]:
    """The busiest first."""
    query = """
        SELECT id FROM unnest('{running,waiting,queued,paused}'::text[]) WITH ORDINALITY AS wanted (state, rank),
            LATERAL (SELECT id, n FROM jobs WHERE status = state ORDER BY n DESC LIMIT $1) found
        ORDER BY rank, n DESC LIMIT $1
    """
    return await _jobs(session, query, limit)


async def ended(session: Session, limit: int) -> list[Job]:
    return await _jobs(session, "SELECT id FROM jobs WHERE ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT $1", limit)


async def descendants(session: Session, job: str, limit: int) -> list[Job]:
    """Oldest first."""
    return await _jobs(
        session, "SELECT id FROM descendants_of($1) id JOIN jobs USING (id) ORDER BY n LIMIT $2", job, limit
    )


async def coming(session: Session, limit: int) -> list[str]:
    """The schedules that fire next."""
    query = "SELECT name FROM schedules WHERE state = 'active' ORDER BY next_at LIMIT $1"
    return [row[0] for row in await session.fetch(query, limit)]


async def spend(session: Session, days: int) -> dict[date, float]:
    """Dollars by UTC day, up to today."""
    rows = await session.fetch(
        f"""
        SELECT date, (SELECT coalesce(sum(usd), 0) FROM spend WHERE day = date)
        FROM generate_series($1 - 1, 0, -1) ago, LATERAL (SELECT {TODAY} - ago AS date) days
        """,
        days,
    )
    return {row[0]: row[1] for row in rows}


async def entries_before(session: Session, job: str, seq: int, limit: int) -> list[Link]:
    """Oldest first. An epoch holds a whole conversation, so of that only the opening is read, which has its cause."""
    query = """
        SELECT seq, cycle, kind, CASE WHEN kind = 'epoch' THEN left(body, 200) ELSE body END, hash
        FROM parts_of($1), LATERAL (
            SELECT * FROM entries WHERE job = source AND seq < $2 AND seq >= $2 - $3 AND seq <= last
        ) found ORDER BY seq
    """
    return [Link(*row) for row in await session.fetch(query, job, seq, limit)]

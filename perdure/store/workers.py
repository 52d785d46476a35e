"""Which workers are alive, and on which hosts."""

from pathlib import Path

from perdure.schema.agents import Worker
from perdure.store.database import Session


async def beat(session: Session, worker: str, host: str, home: Path, pid: int) -> None:
    await session.execute(
        """
        WITH gone AS (DELETE FROM workers WHERE seen_at < now() - interval '30 days' AND id <> $1)
        INSERT INTO workers (id, host, home, pid) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET seen_at = now()
        """,
        *(worker, host, str(home), pid),
    )


async def leave(session: Session, worker: str) -> None:
    """The row stays a while, so that jobs can still be sent to its host."""
    await session.execute("UPDATE workers SET seen_at = now() - interval '1 minute' WHERE id = $1", worker)


async def live(session: Session) -> list[Worker]:
    return [Worker(**row) for row in await session.fetch("SELECT * FROM live_workers ORDER BY started_at")]


async def home_of(session: Session, host: str) -> Path | None:
    home = await session.fetchval("SELECT home FROM workers WHERE host = $1 ORDER BY seen_at DESC LIMIT 1", host)
    return Path(home) if home else None


async def any_host(session: Session, preferred: str) -> str:
    """The preferred host, unless only others have a live worker, or only others ever had one."""
    host = await session.fetchval(
        """
        SELECT host FROM workers ORDER BY id IN (SELECT id FROM live_workers) DESC, host = $1 DESC,
            greatest(now() - seen_at, interval '1 hour'), random()
        LIMIT 1
        """,
        preferred,
    )
    return str(host or preferred)

"""Putting messages in jobs' inboxes."""

from perdure.errors import Conflict, NotFound
from perdure.journal.messages import Inspect, Message, Pause, Rekey
from perdure.store.database import Database, Session

# The status changes at once where the outcome is certain, so that a reader never sees the old one after sending.
_SEND = """
    WITH sent AS (
        UPDATE jobs SET
            mail = mail + 1,
            owed_at = CASE WHEN $3 OR {lifted} THEN coalesce(owed_at, now()) ELSE owed_at END,
            status = CASE WHEN {lifted} THEN 'queued' WHEN {paused} THEN 'paused' ELSE status END,
            reason = CASE WHEN {lifted} OR {paused} THEN NULL ELSE reason END
        WHERE ended_at IS NULL AND {which}
        RETURNING id, mail, owed_at
    ), delivered AS (
        INSERT INTO inbox SELECT id, mail, $5, $1 FROM sent
    )
    SELECT id, pg_notify('perdure', id) FROM sent WHERE owed_at IS NOT NULL
"""
_LIFTED = "(status IN ('paused', 'blocked') AND coalesce(reason, status) = ANY($2))"
_PAUSED = "($4 AND status IN ('queued', 'waiting', 'blocked'))"


async def _send(session: Session, message: Message, key: str | None, which: str, *arguments: object) -> list[str]:
    """Returns the jobs whose workflows must now be woken."""
    query = _SEND.format(lifted=_LIFTED, paused=_PAUSED, which=which)
    urgent, pauses = message.urgent, isinstance(message, Pause) and message.at_once
    body = message.model_dump_json(by_alias=True)
    return [row["id"] for row in await session.fetch(query, body, message.lifts, urgent, pauses, key, *arguments)]


async def send(session: Session, job: str, message: Message, key: str | None = None) -> bool:
    """Returns False for a second message with the same key, which is dropped."""
    fresh = "NOT EXISTS (SELECT FROM inbox WHERE job = $6 AND key = $5)"
    if await _send(session, message, key, f"id = $6 AND {fresh}", job):
        return True
    row = await session.fetchrow("SELECT status, ended_at FROM jobs WHERE id = $1", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    if row["ended_at"]:
        raise Conflict(f"job {job} has ended: it is {row['status']}")
    return False


async def send_where(session: Session, message: Message, which: str, *arguments: object) -> list[str]:
    """For the store's own use: `which` is SQL, whose parameters begin at $6."""
    return await _send(session, message, None, which, *arguments)


async def send_to_siblings(session: Session, job: str, message: Message, key: str) -> list[str]:
    """Once to each, under this key."""
    fresh = "NOT EXISTS (SELECT FROM inbox WHERE job = jobs.id AND key = $5)"
    which = f"parent = (SELECT parent FROM jobs WHERE id = $6) AND id <> $6 AND {fresh}"
    return await _send(session, message, key, which, job)


async def send_to_agent(session: Session, agent: str, message: Message) -> list[str]:
    return await _send(session, message, None, "agent = $6", agent)


async def send_to_all(session: Session, message: Message) -> list[str]:
    return await _send(session, message, None, "true")


async def send_to_active(session: Session, message: Message) -> list[str]:
    return await _send(session, message, None, "status <> 'paused'")


async def announce_new_key(session: Session, by: str) -> list[str]:
    """To the jobs that are blocked until a key or a quota is mended."""
    which = "status = 'blocked' AND reason = 'provider' AND pulse ->> 'wakes_at' IS NOT NULL"
    return await _send(session, Rekey(by=by), None, which)


async def call_watchdog(database: Database, agent: str, every: int) -> None:
    """To the agent's jobs that have run this many cycles since its last look."""
    async with database.transaction() as transaction:
        due = await transaction.fetch(
            """
            UPDATE jobs SET inspected = (pulse ->> 'cycles')::integer WHERE id IN (
                SELECT id FROM jobs WHERE agent = $1 AND ended_at IS NULL AND status IN ('running', 'waiting')
                  AND (pulse ->> 'cycles')::integer >= inspected + $2 FOR NO KEY UPDATE SKIP LOCKED
            ) RETURNING id
            """,
            *(agent, every),
        )
        await _send(transaction, Inspect(by="perdure"), None, "id = ANY($6)", [row["id"] for row in due])


async def count(session: Session, job: str, kind: str) -> int:
    total: int = await session.fetchval(
        "SELECT count(*) FROM inbox WHERE job = $1 AND body::json ->> 'type' = $2", job, kind
    )
    return total

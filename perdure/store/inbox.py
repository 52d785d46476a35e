"""Putting messages in jobs' inboxes."""

from perdure.errors import Conflict, NotFound
from perdure.journal.messages import Inspect, Message, Pause, Rekey
from perdure.store.database import Database, Session, numbered

# The status changes at once where the outcome is certain, so that a reader never sees the old one after sending.
_LIFTED = "(status IN ('paused', 'blocked') AND coalesce(reason, status) = ANY($lifts))"
_PAUSED = "($pauses AND status IN ('queued', 'waiting', 'blocked'))"
_SEND = f"""
    WITH sent AS (
        UPDATE jobs SET
            mail = mail + 1,
            owed_at = CASE WHEN $urgent OR {_LIFTED} THEN coalesce(owed_at, now()) ELSE owed_at END,
            status = CASE WHEN {_LIFTED} THEN 'queued' WHEN {_PAUSED} THEN 'paused' ELSE status END,
            reason = CASE WHEN {_LIFTED} OR {_PAUSED} THEN NULL ELSE reason END
        WHERE ended_at IS NULL AND ($which) AND NOT EXISTS (SELECT FROM inbox WHERE job = jobs.id AND key = $key)
        RETURNING id, mail, owed_at
    ), delivered AS (
        INSERT INTO inbox SELECT id, mail, $key, $body FROM sent
    )
    SELECT id, pg_notify('perdure', id) FROM sent WHERE owed_at IS NOT NULL
"""


async def send_where(
    session: Session, message: Message, which: str, *subject: object, key: str | None = None
) -> list[str]:
    """For the store's own use: `which` is SQL, and may name a `$subject`. Returns the jobs that must now be woken."""
    given = {
        "body": message.model_dump_json(by_alias=True),
        "lifts": message.lifts,
        "urgent": message.urgent,
        "pauses": isinstance(message, Pause) and message.at_once,
        "key": key,
    }
    query = numbered(_SEND.replace("$which", which), (*given, "subject"))
    return [row["id"] for row in await session.fetch(query, *given.values(), *subject)]


async def send(session: Session, job: str, message: Message, key: str | None = None) -> bool:
    """Returns False for a second message with the same key, which is dropped."""
    if await send_where(session, message, "id = $subject", job, key=key):
        return True
    row = await session.fetchrow("SELECT status, ended_at FROM jobs WHERE id = $1", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    if row["ended_at"]:
        raise Conflict(f"job {job} has ended: it is {row['status']}")
    return False


async def send_to_siblings(session: Session, job: str, message: Message, key: str) -> list[str]:
    """Once to each, under this key."""
    which = "parent = (SELECT parent FROM jobs WHERE id = $subject) AND id <> $subject"
    return await send_where(session, message, which, job, key=key)


async def send_to_agent(session: Session, agent: str, message: Message) -> list[str]:
    return await send_where(session, message, "agent = $subject", agent)


async def send_to_all(session: Session, message: Message) -> list[str]:
    return await send_where(session, message, "true")


async def send_to_active(session: Session, message: Message) -> list[str]:
    return await send_where(session, message, "status <> 'paused'")


async def announce_new_key(session: Session, by: str) -> list[str]:
    """To the jobs that are blocked until a key or a quota is mended."""
    which = "status = 'blocked' AND reason = 'provider' AND pulse ->> 'wakes_at' IS NOT NULL"
    return await send_where(session, Rekey(by=by), which)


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
        await send_where(transaction, Inspect(by="perdure"), "id = ANY($subject)", [row["id"] for row in due])


async def count(session: Session, job: str, kind: str) -> int:
    total: int = await session.fetchval(
        "SELECT count(*) FROM inbox WHERE job = $1 AND body::json ->> 'type' = $2", job, kind
    )
    return total

"""Agents' mailboxes. A letter moves into one job's inbox, once and in order, as soon as its agent has a job."""

from perdure.errors import Conflict, NotFound
from perdure.journal.messages import Tidings
from perdure.prompts import prompt
from perdure.schema.base import Page
from perdure.schema.teams import Letter
from perdure.store import inbox, locks
from perdure.store.database import Session
from perdure.store.locks import Lock
from perdure.store.paging import NEWEST, page

MOST_WAITING = 200


async def post(
    transaction: Session, sender: str, recipient: str, text: str, key: str | None, origin: str = ""
) -> Letter:
    """`origin` is the sender's job. A job in its tree is preferred, and the job itself is passed over."""
    await locks.take(transaction, Lock.NEW_JOBS)  # No job of the recipient's is being made.
    if not await transaction.fetchval("SELECT true FROM agents WHERE name = $1", recipient):
        raise NotFound(f"there is no agent {recipient}")
    if earlier := await transaction.fetchrow("SELECT * FROM letters WHERE key = $1", key):
        return Letter(**earlier)
    query = "SELECT count(*) FROM letters WHERE recipient = $1 AND job IS NULL"
    if await transaction.fetchval(query, recipient) >= MOST_WAITING:
        raise Conflict(f"{MOST_WAITING} messages already wait for agent {recipient}, which has no job to read them")
    query = "INSERT INTO letters (key, sender, recipient, text) VALUES ($1, $2, $3, $4) RETURNING *"
    [row] = await transaction.fetch(query, key, sender, recipient, text)
    job = await transaction.fetchval(
        """
        SELECT id FROM jobs WHERE agent = $1 AND ended_at IS NULL AND id <> $2 AND spec ->> 'team' IS NULL
        ORDER BY
            coalesce(ancestors[1], id) = (SELECT coalesce(ancestors[1], id) FROM jobs WHERE id = $2) DESC NULLS LAST,
            status IN ('paused', 'blocked'), n
        LIMIT 1 FOR NO KEY UPDATE
        """,
        *(recipient, origin),
    )
    if job:
        await deliver(transaction, recipient, job)
    return Letter(**dict(row) | {"job": job})


async def deliver(transaction: Session, agent: str, job: str) -> None:
    query = "UPDATE letters SET job = $2 WHERE recipient = $1 AND job IS NULL RETURNING id, sender, text"
    for letter, sender, text in sorted(map(tuple, await transaction.fetch(query, agent, job))):
        about = prompt("letter", sender=sender)
        await inbox.send(transaction, job, Tidings(by=sender, about=about, data=text, letter=letter))


async def take_back(session: Session, job: str, first: int) -> None:
    """Those that a job ended without hearing, from the `first` on, wait for its agent's next."""
    await session.execute("UPDATE letters SET job = NULL WHERE job = $1 AND id >= $2", job, first)


async def search(session: Session, agent: str, limit: int, cursor: int | None) -> Page[Letter]:
    """Newest first."""
    query = "SELECT * FROM letters WHERE recipient = $1 AND id < $2 ORDER BY id DESC LIMIT $3"
    return page(await session.fetch(query, agent, cursor or NEWEST, limit + 1), limit, "id", lambda row: Letter(**row))

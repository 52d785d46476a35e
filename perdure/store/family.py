"""Jobs that other jobs started."""

from typing import NamedTuple

from perdure.errors import Conflict
from perdure.journal.messages import Cancel, Message, Pause, Rebudget, Resume, Steer
from perdure.schema.jobs import Budget, Job
from perdure.store import inbox, jobs, locks
from perdure.store.database import Session
from perdure.store.journal import Lease, Overtaken
from perdure.store.locks import Lock
from perdure.store.paging import NEWEST, page

DEEPEST = 3


class Spent(NamedTuple):
    cycles: int
    tokens: int
    usd: float


async def adopt(transaction: Session, parent: Lease, read_mail: int, child: str, task: str, most: int) -> None:
    """Make a new job this one's child. One that has unread mail must read it first: it may be a pause or a cancel."""
    row = await transaction.fetchrow(
        """
        UPDATE jobs SET children = children + 1 WHERE id = $1 AND owner = $2 AND mail <= $3
        RETURNING array_append(ancestors, id) AS line, (
            SELECT count(*) FROM descendants_of(coalesce(ancestors[1], id))
        ) AS tree
        """,
        *(parent.job, parent.attempt, read_mail),
    )
    if row is None:
        raise Overtaken
    if len(row["line"]) > DEEPEST:
        raise Conflict(f"children may be nested {DEEPEST} deep")
    if row["tree"] >= most:
        raise Conflict(f"a job may have {most} descendants")
    await transaction.execute(
        "UPDATE jobs SET parent = $2, ancestors = $3, task = $4, seen_at = $5, shadow = $6 WHERE id = $1",
        *(child, parent.job, row["line"], task, str(parent.seen_at), parent.shadow),
    )


async def children(session: Session, parent: str) -> dict[str, Job]:
    """By task, oldest first."""
    tasks = {
        row["id"]: row["task"] for row in await session.fetch("SELECT id, task FROM jobs WHERE parent = $1", parent)
    }
    return {tasks[child.id]: child for child in await jobs.among(session, list(tasks))}


async def send(transaction: Session, job: str, message: Message, key: str | None = None) -> list[str]:
    """To a job, and to its descendants where the message binds them too; a budget goes to its whole tree.

    Returns the jobs that got it: none, for a second message with the same key.
    """
    if not isinstance(message, Pause | Resume | Cancel | Steer | Rebudget):
        return [job] if await inbox.send(transaction, job, message, key) else []
    await locks.take(transaction, Lock.NEW_JOBS)  # No child is being made.
    if isinstance(message, Rebudget):
        job = await transaction.fetchval("SELECT ancestors[1] FROM jobs WHERE id = $1", job) or job
    if not await inbox.send(transaction, job, message, key):
        return []
    return [job, *await inbox.send_where(transaction, message, "id IN (SELECT descendants_of($subject))", job)]


async def draw(session: Session, job: str, cycle: int, budget: Budget) -> Spent:
    query = "SELECT * FROM draw_on_tree($1, $2, $3, $4, $5)"
    [row] = await session.fetch(query, job, cycle, budget.cycles, budget.tokens, budget.usd)
    return Spent(*row)


async def teams(session: Session, limit: int, cursor: int | None) -> tuple[list[str], str | None]:
    """Newest first, with the next page's cursor."""
    query = "SELECT id, n FROM jobs WHERE spec ->> 'team' IS NOT NULL AND n < $1 ORDER BY n DESC LIMIT $2"
    found = page(await session.fetch(query, cursor or NEWEST, limit + 1), limit, "n", lambda row: str(row["id"]))
    return found.items, found.next

"""Standing rules. Every change is sent to the unfinished jobs that it binds."""

from pathlib import PurePosixPath

from perdure.errors import Conflict, NotFound
from perdure.journal.messages import Relore
from perdure.schema.base import Page
from perdure.schema.lore import MOST_RULES, Lore, Reach
from perdure.store import inbox, locks
from perdure.store.database import Session
from perdure.store.locks import Lock
from perdure.store.paging import page

_BOUND: dict[Reach, str] = {
    "everyone": "$subject::text = ''",
    "agent": "agent = $subject",
    "workspace": "starts_with(coalesce(seen_at, workspace) || '/', rtrim($subject, '/') || '/')",
    "job": "id = $subject",
}


async def add(transaction: Session, reach: Reach, subject: str, text: str, by: str) -> Lore:
    """A rule that is already there is not added again."""
    await _announce(transaction, reach, subject, by)
    rows = await transaction.fetch("SELECT * FROM lore WHERE reach = $1 AND subject = $2", reach, subject)
    if same := [row for row in rows if row["text"] == text]:
        return Lore(**same[0])
    if len(rows) >= MOST_RULES:
        raise Conflict(f"there are already {MOST_RULES} rules for {subject or 'everyone'}; remove or join some")
    query = "INSERT INTO lore (reach, subject, text, by) VALUES ($1, $2, $3, $4) RETURNING *"
    [row] = await transaction.fetch(query, reach, subject, text, by)
    return Lore(**row)


async def give(transaction: Session, job: str, rules: list[str], by: str) -> None:
    """To a job that is being made."""
    query = "INSERT INTO lore (reach, subject, text, by) SELECT 'job', $1, unnest($2::text[]), $3"
    await transaction.execute(query, job, rules, by)


async def remove(transaction: Session, rule: int, by: str) -> Lore:
    row = await transaction.fetchrow("DELETE FROM lore WHERE id = $1 RETURNING *", rule)
    if row is None:
        raise NotFound(f"there is no rule {rule}")
    await _announce(transaction, row["reach"], row["subject"], by)
    return Lore(**row)


async def _announce(transaction: Session, reach: Reach, subject: str, by: str) -> None:
    # Submissions take this lock too, so a new job either gets the message or starts after the change.
    await locks.take(transaction, Lock.NEW_JOBS)
    await inbox.send_where(transaction, Relore(by=by), _BOUND[reach], subject)


async def binding(session: Session, agent: str, workspace: str, job: str) -> list[Lore]:
    """From the widest reach to the narrowest."""
    rows = await session.fetch(
        """
        SELECT * FROM lore
        WHERE reach = 'everyone' OR (reach = 'agent' AND subject = $1)
           OR (reach = 'workspace' AND subject = ANY($2)) OR (reach = 'job' AND subject = $3)
        ORDER BY array_position('{everyone, agent, workspace, job}', reach), length(subject), id
        """,
        *(agent, [workspace, *map(str, PurePosixPath(workspace).parents)], job),
    )
    return [Lore(**row) for row in rows]


async def search(session: Session, agent: str | None, limit: int, cursor: int | None) -> Page[Lore]:
    """Oldest first."""
    which = "(reach = 'everyone' OR reach = 'agent' AND subject = $3)" if agent else "$3::text IS NULL"
    query = f"SELECT * FROM lore WHERE id > $1 AND {which} ORDER BY id LIMIT $2"
    return page(await session.fetch(query, cursor or 0, limit + 1, agent), limit, "id", lambda row: Lore(**row))

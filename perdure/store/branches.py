"""Finding a point in a journal, and the rows that make a job a fork of one. None of it grows with a journal."""

from pathlib import Path
from typing import Literal, NamedTuple

from perdure.errors import Conflict, NotFound
from perdure.journal.chain import Link
from perdure.schema.branches import Note
from perdure.schema.jobs import JobSpec
from perdure.store.database import Session

LAST = 2**31 - 1


class Site(NamedTuple):
    """Where a job's things are."""

    host: str
    workspace: Path
    folder: Path
    shadow: str
    head: int
    hash: bytes


async def site(session: Session, job: str) -> Site:
    row = await session.fetchrow("SELECT host, workspace, folder, shadow, head, hash FROM jobs WHERE id = $1", job)
    if row is None:
        raise NotFound(f"there is no job {job}")
    return Site(row["host"], Path(row["workspace"]), Path(row["folder"]), row["shadow"], row["head"], row["hash"])


async def spec(session: Session, job: str) -> JobSpec:
    return JobSpec.model_validate_json(await session.fetchval("SELECT spec FROM jobs WHERE id = $1", job))


async def _first(session: Session, job: str, condition: str, order: str, value: int) -> Link | None:
    row = await session.fetchrow(
        f"""
        SELECT found.* FROM parts_of($1), LATERAL (
            SELECT seq, cycle, kind, body, hash FROM entries WHERE job = source AND seq <= last AND {condition}
            ORDER BY {order} LIMIT 1
        ) found ORDER BY {order} LIMIT 1
        """,
        *(job, value),
    )
    return Link(*row) if row else None


async def closing(session: Session, job: str, cycle: int) -> Link | None:
    """The pulse of this cycle, or of the last before it that has one."""
    return await _first(session, job, "kind = 'pulse' AND cycle <= $2", "cycle DESC", cycle)


async def last_by(session: Session, job: str, kind: Literal["epoch", "snapshot"], seq: int) -> Link | None:
    return await _first(session, job, f"kind = '{kind}' AND seq <= $2", "seq DESC", seq)


async def first_after(session: Session, job: str, kind: Literal["epoch", "snapshot"], seq: int) -> Link | None:
    return await _first(session, job, f"kind = '{kind}' AND seq > $2", "seq", seq)


async def graft(transaction: Session, job: str, source: str, at: Link, cycle: int) -> None:
    """Make a new job's journal begin with another's, up to `at`."""
    grafted = await transaction.fetchval(
        """
        WITH shared AS (
            INSERT INTO inherited SELECT $1, source, least(last, $3) FROM parts_of($2)
            WHERE EXISTS (SELECT FROM entries WHERE job = source AND seq <= $3)
        )
        UPDATE jobs SET
            forked_from = $2, forked_at = $5::integer, family = coalesce(origin.family, origin.id),
            seen_at = coalesce(origin.seen_at, origin.workspace), shadow = origin.shadow,
            base = $3, head = $3, hash = $4,
            epoch = (
                SELECT max(seq) FROM parts_of($2), LATERAL (
                    SELECT max(seq) AS seq FROM entries WHERE job = source AND kind = 'epoch' AND seq <= least(last, $3)
                ) epochs
            ),
            pulse = (jobs.pulse::jsonb || jsonb_build_object('cycles', $5::integer))::json
        FROM jobs origin WHERE jobs.id = $1 AND origin.id = $2 RETURNING true
        """,
        *(job, source, at.seq, at.hash, cycle),
    )
    if not grafted:
        raise NotFound(f"there is no job {source}")


async def last_shared(session: Session, one: str, other: str) -> tuple[str, int] | None:
    """The job that wrote the last entry which both journals hold, and that entry's `seq`; `LAST` for one journal."""
    row = await session.fetchrow(
        """
        SELECT source, least(one.last, other.last) FROM parts_of($1) one JOIN parts_of($2) other USING (source)
        ORDER BY 2 DESC LIMIT 1
        """,
        *(one, other),
    )
    return (row[0], row[1]) if row else None


async def family(session: Session, job: str, limit: int) -> dict[str, str | None]:
    """The jobs in one's tree, oldest first, each with its nearest ancestor that is still kept."""
    rows = await session.fetch(
        """
        SELECT kin.id, (
            SELECT source FROM inherited JOIN jobs ON id = source WHERE job = kin.id ORDER BY last DESC LIMIT 1
        ) FROM (SELECT coalesce(family, id) AS root FROM jobs WHERE id = $1) mine, jobs kin
        WHERE kin.id = root OR kin.family = root ORDER BY kin.n LIMIT $2
        """,
        *(job, limit),
    )
    return {row[0]: row[1] for row in rows}


async def add_note(session: Session, job: str, cycle: int, label: str | None, text: str | None, by: str) -> Note:
    query = "INSERT INTO notes VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING *"
    row = await session.fetchrow(query, job, cycle, label, text, by)
    if row is None:
        raise Conflict(f"job {job} already has the label {label}")
    return Note(**row)


async def notes(session: Session, jobs: list[str]) -> list[tuple[str, Note]]:
    rows = await session.fetch("SELECT * FROM notes WHERE job = ANY($1) ORDER BY cycle, created_at", jobs)
    return [(row["job"], Note(**row)) for row in rows]


async def labelled(session: Session, job: str, label: str) -> int:
    cycle: int | None = await session.fetchval("SELECT cycle FROM notes WHERE job = $1 AND label = $2", job, label)
    if cycle is None:
        raise NotFound(f"job {job} has no label {label}")
    return cycle


async def hold_still(transaction: Session, job: str, what: str) -> None:
    """Keep a job from being resumed until the transaction ends, or refuse one that is not standing still."""
    status = await transaction.fetchval("SELECT status FROM jobs WHERE id = $1 FOR NO KEY UPDATE", job)
    if status in ("queued", "running", "waiting"):
        raise Conflict(f"job {job} is {status}; pause it before you {what}")


async def decisions(session: Session, job: str, after: int, up_to: int, limit: int) -> list[str]:
    """The bodies of the latest decisions in a stretch of the journal, oldest first."""
    rows = await session.fetch(
        """
        SELECT body FROM parts_of($1), LATERAL (
            SELECT seq, body FROM entries WHERE job = source AND kind = 'decide' AND seq > $2 AND seq <= least(last, $3)
            ORDER BY seq DESC LIMIT $4
        ) found ORDER BY seq DESC LIMIT $4
        """,
        *(job, after, up_to, limit),
    )
    return [row["body"] for row in reversed(rows)]


async def spent(session: Session, job: str, after: int, up_to: int) -> tuple[int, float]:
    """Tokens and dollars, in a stretch of the journal."""
    [row] = await session.fetch(
        """
        SELECT coalesce(sum((usage ->> 'tokens')::bigint), 0)::bigint, coalesce(sum((usage ->> 'usd')::float), 0)
        FROM parts_of($1) JOIN entries ON job = source, LATERAL (SELECT body::json -> 'usage' AS usage) cost
        WHERE kind IN ('decide', 'spend') AND seq > $2 AND seq <= least(last, $3)
        """,
        *(job, after, up_to),
    )
    return row[0], row[1]


async def writer(session: Session, job: str, seq: int) -> str:
    """The job that wrote this entry of a journal."""
    return str(
        await session.fetchval("SELECT source FROM parts_of($1) WHERE last >= $2 ORDER BY last LIMIT 1", job, seq)
    )

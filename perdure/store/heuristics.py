"""An agent's heuristics, and the ended jobs that they are mined from."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import to_json

from perdure.errors import NotFound
from perdure.schema.learning import Evidence, Heuristic
from perdure.store import locks
from perdure.store.database import Session
from perdure.store.locks import Lock

_COUNTS = ("verified_with", "failed_with", "verified_without", "failed_without")

# Only the operator's checks give a label. A child's are a model's, a fork has half of another job's steps,
# and a world, simulated or on the web, teaches nothing of real tools.
_LABEL = """
    CASE WHEN parent IS NOT NULL OR forked_from IS NOT NULL THEN NULL
         WHEN spec ->> 'world' IS NOT NULL OR spec ->> 'visit' IS NOT NULL THEN NULL
         WHEN pulse ->> 'outcome' = 'verified' THEN true
         WHEN pulse ->> 'outcome' = 'partial' THEN false
         WHEN status <> 'done' AND report::jsonb @? '$.checks[*] ? (@.passed == false)' THEN false
         WHEN status <> 'done'
             AND report::jsonb @? '$.items[*] ? (@.source == "operator").checks[*] ? (@.passed == false)' THEN false
         WHEN status <> 'done' AND (spec -> 'checks' -> 0 IS NOT NULL OR spec -> 'items' -> 0 IS NOT NULL) AND EXISTS (
             SELECT FROM entries WHERE job = jobs.id AND seq > head - 6 AND kind = 'status'
                 AND body::json ->> 'reason' IN ('stuck', 'budget')
         ) THEN false
    END
"""


class Experience(NamedTuple):
    job: str
    verified: bool
    patterns: frozenset[str]


async def unstudied(session: Session, agent: str, limit: int) -> dict[str, bool | None]:
    """Oldest first: whether each was verified or failed its checks, or None if it was neither."""
    query = f"SELECT id, {_LABEL} FROM jobs WHERE agent = $1 AND ended_at IS NOT NULL AND NOT studied"
    return {row[0]: row[1] for row in await session.fetch(f"{query} ORDER BY ended_at LIMIT $2", agent, limit)}


async def last_calls(session: Session, job: str, limit: int) -> list[tuple[str, str]]:
    """The tool and any command of those that were really made, in order."""
    query = """
        SELECT tool, coalesce(left(arguments ->> 'command', 500), '') FROM v_verdicts
        WHERE job = $1 AND verdict <> 'refused' AND seq > (SELECT head FROM jobs WHERE id = $1) - 10 * $2
        ORDER BY seq DESC LIMIT $2
    """
    return [(row[0], row[1]) for row in reversed(await session.fetch(query, job, limit))]


async def claim(transaction: Session, agent: str, jobs: Sequence[str]) -> set[str]:
    """Those of these jobs that nobody has counted yet. They now count as studied."""
    await locks.take(transaction, Lock.HEURISTICS, agent)
    query = "UPDATE jobs SET studied = true WHERE id = ANY($1) AND NOT studied RETURNING id"
    return {row["id"] for row in await transaction.fetch(query, jobs)}


async def experiences(transaction: Session, agent: str, new: Sequence[Experience], most: int) -> list[Experience]:
    """Add these, and return the latest, oldest first."""
    for each in new:
        query = "INSERT INTO experiences (job, agent, verified, patterns) VALUES ($1, $2, $3, $4)"
        await transaction.execute(query, each.job, agent, each.verified, list(each.patterns))
    oldest = "SELECT job FROM experiences WHERE agent = $1 ORDER BY n DESC OFFSET $2"
    await transaction.execute(f"DELETE FROM experiences WHERE job IN ({oldest})", agent, most)
    rows = await transaction.fetch("SELECT job, verified, patterns FROM experiences WHERE agent = $1 ORDER BY n", agent)
    return [Experience(job, verified, frozenset(patterns)) for job, verified, patterns in rows]


async def of_agent(session: Session, agent: str) -> list[Heuristic]:
    """The surest first."""
    query = "SELECT * FROM heuristics WHERE agent = $1 ORDER BY dismissed, confidence DESC, pattern"
    return [Heuristic(**row) for row in await session.fetch(query, agent)]


async def keep(transaction: Session, agent: str, kept: Sequence[Evidence]) -> None:
    """These, and no others."""
    query = "DELETE FROM heuristics WHERE agent = $1 AND pattern <> ALL($2)"
    await transaction.execute(query, agent, [each.pattern for each in kept])
    changing = ", ".join(("advice", *_COUNTS, "confidence", "dismissed"))
    await transaction.execute(
        f"""
        INSERT INTO heuristics (agent, pattern, {changing})
        SELECT $1, pattern, {changing} FROM json_populate_recordset(NULL::heuristics, $2)
        ON CONFLICT (agent, pattern) DO UPDATE SET ({changing}) = (excluded.{changing.replace(", ", ", excluded.")})
        """,
        *(agent, to_json([dict(each) | {"confidence": each.certainty} for each in kept]).decode()),
    )


async def dismiss(transaction: Session, agent: str, number: int) -> Heuristic:
    await locks.take(transaction, Lock.HEURISTICS, agent)
    query = "UPDATE heuristics SET dismissed = true WHERE agent = $1 AND id = $2 RETURNING *"
    if (row := await transaction.fetchrow(query, agent, number)) is None:
        raise NotFound(f"agent {agent} has no heuristic {number}")
    return Heuristic(**row)


async def with_skills(session: Session, agent: str, least: float, most: int) -> tuple[list[Evidence], dict[str, str]]:
    """The best heuristics, and the descriptions of the active skills: all that a starting job asks, in one query."""
    best, skills = await session.fetchval(
        """
        SELECT (
            (SELECT json_agg(best) FROM (
                SELECT * FROM heuristics WHERE agent = $1 AND confidence >= $2 AND NOT dismissed
                ORDER BY confidence DESC, pattern LIMIT $3) best)::text,
            (SELECT json_object_agg(name, description ORDER BY name)
                FROM skills WHERE agent = $1 AND status = 'active')::text
        )
        """,
        *(agent, least, most),
    )
    return [Heuristic(**each).evidence for each in json.loads(best or "[]")], json.loads(skills or "{}")

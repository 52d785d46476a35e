"""The life of episodes: strengthened by recall, condensed, promoted once, and at last forgotten."""

from collections.abc import Sequence
from datetime import timedelta

from perdure.schema.memory import CLOCK, Memory
from perdure.schema.usage import Usage
from perdure.store.database import TODAY, Session
from perdure.store.memories import COLUMNS, as_memory

DECAY = timedelta(days=7)
FORGOTTEN_BELOW = 0.05
PROMOTED_AT = 3
MOST_PROMOTED_OF_A_GOAL = 3
MOST_EPISODES = 5000
MOST_DERIVED = 500
CLOCK_SHARD = -1
"""The row of an agent's day that its clocks spend from."""


async def strengthen(session: Session, agent: str, memories: Sequence[str], job: str) -> None:
    """A job that recalls the same memory again adds nothing to it."""
    await session.execute(
        """
        UPDATE memories SET recalls = recalls + 1, recalled_by = $3, touched_at = now() WHERE n IN (
            SELECT n FROM memories WHERE owner = $1 AND id = ANY($2) AND recalled_by IS DISTINCT FROM $3
            ORDER BY n FOR NO KEY UPDATE
        )
        """,
        *(agent, memories, job),
    )


async def decay(session: Session, agent: str) -> None:
    """A promoted episode is replaced, so it cannot happen twice."""
    await session.execute(
        """
        WITH promoted AS (DELETE FROM memories WHERE owner = $1 AND kind = 'episode' AND recalls >= $2 RETURNING *)
        INSERT INTO memories (owner, id, kind, text, source, reason, at, recalls, promoted)
        SELECT owner, id, 'fact', text, CASE WHEN source LIKE 'job %' THEN $3 ELSE source END,
            format('recalled by %s jobs; from %s', recalls, source), at, recalls, true
        FROM promoted
        """,
        *(agent, PROMOTED_AT, CLOCK),
    )
    # Or a goal that recurs, and recalls its last runs, would come to keep them all.
    await session.execute(
        """
        DELETE FROM memories WHERE n IN (
            SELECT n FROM (
                SELECT n, row_number() OVER (PARTITION BY split_part(text, E'\\n→', 1) ORDER BY recalls DESC, at DESC)
                FROM memories WHERE owner = $1 AND promoted AND source = $2
            ) of_one_goal WHERE row_number > $3
        )
        """,
        *(agent, CLOCK, MOST_PROMOTED_OF_A_GOAL),
    )
    # Strength is (1 + ln(1 + recalls)) * exp(-age / DECAY); this solves it for the age.
    await session.execute(
        """
        DELETE FROM memories WHERE owner = $1 AND kind = 'episode'
            AND now() - touched_at > $2::interval * ln((1 + ln(1 + recalls)) / $3)
        """,
        *(agent, DECAY, FORGOTTEN_BELOW),
    )
    for which, most in (
        ("kind = 'episode' AND source LIKE 'job %'", MOST_EPISODES),
        (f"source = '{CLOCK}'", MOST_DERIVED),
    ):
        stalest = f"SELECT n FROM memories WHERE owner = $1 AND {which} ORDER BY touched_at DESC, n DESC OFFSET $2"
        await session.execute(f"DELETE FROM memories WHERE n IN ({stalest})", agent, most)


async def lasting(session: Session, agent: str) -> list[Memory]:
    """What the clocks have made of episodes, and the episodes that they are about to promote."""
    due = "(source = $2 AND kind <> 'episode') OR (kind = 'episode' AND recalls >= $3)"
    query = f"SELECT {COLUMNS} FROM memories WHERE owner = $1 AND ({due})"
    return [as_memory(row) for row in await session.fetch(query, agent, CLOCK, PROMOTED_AT)]


async def demote(session: Session, agent: str, memories: Sequence[str]) -> None:
    """Make these plain episodes, which fade."""
    await session.execute(
        """
        WITH demoted AS (DELETE FROM memories WHERE owner = $1 AND id = ANY($2) RETURNING *)
        INSERT INTO memories (owner, id, kind, text, source, reason, at, touched_at, condensed)
        SELECT owner, id, 'episode', text, source, reason, at, least(at, touched_at), true FROM demoted
        """,
        *(agent, memories),
    )


async def uncondensed(session: Session, agent: str, older_than: timedelta, limit: int) -> list[Memory]:
    """Oldest first."""
    rows = await session.fetch(
        f"""
        SELECT {COLUMNS} FROM memories
        WHERE owner = $1 AND kind = 'episode' AND NOT condensed AND at < now() - $2::interval ORDER BY n LIMIT $3
        """,
        *(agent, older_than, limit),
    )
    return [as_memory(row) for row in rows]


async def mark_condensed(session: Session, agent: str, episodes: Sequence[str]) -> int:
    """Returns how many were still there, and not yet marked."""
    query = "UPDATE memories SET condensed = true WHERE owner = $1 AND id = ANY($2) AND NOT condensed RETURNING n"
    return len(await session.fetch(query, agent, episodes))


async def knowledge(session: Session, agent: str, limit: int) -> list[Memory]:
    """The newest of what was corrected, and then the newest of all else that is no episode."""
    rows = await session.fetch(
        f"""
        SELECT {COLUMNS} FROM memories WHERE owner = $1 AND kind <> 'episode'
        ORDER BY superseded::text <> '[]' DESC, n DESC LIMIT $2
        """,
        *(agent, limit),
    )
    return [as_memory(row) for row in rows]


async def last_model(session: Session, agent: str) -> str | None:
    model: str | None = await session.fetchval(
        "SELECT report ->> 'model' FROM jobs WHERE agent = $1 AND head > 0 ORDER BY n DESC LIMIT 1", agent
    )
    return model


async def spent_today(session: Session, agent: str) -> tuple[float, int, int]:
    """The agent's dollars and tokens, and the clocks' share of those tokens."""
    row = await session.fetchrow(
        f"""
        SELECT coalesce(sum(usd), 0), coalesce(sum(tokens), 0)::bigint,
            coalesce(sum(tokens) FILTER (WHERE shard = {CLOCK_SHARD}), 0)::bigint
        FROM spend WHERE agent = $1 AND day = {TODAY}
        """,
        agent,
    )
    assert row is not None
    return row[0], row[1], row[2]


async def charge(session: Session, agent: str, usage: Usage) -> None:
    await session.execute(
        f"""
        INSERT INTO spend VALUES ($1, {TODAY}, {CLOCK_SHARD}, $2, $3)
        ON CONFLICT (agent, day, shard)
        DO UPDATE SET usd = spend.usd + excluded.usd, tokens = spend.tokens + excluded.tokens
        """,
        *(agent, usage.usd, usage.tokens),
    )

"""The rows of teams' ledgers and boards, and of agents' keys."""

from perdure.schema.teams import AgentKey, LedgerEntry, Task
from perdure.store import locks
from perdure.store.database import Session
from perdure.store.locks import Lock


async def key_in_use(session: Session, agent: str) -> str | None:
    """Its private half, sealed."""
    sealed: str | None = await session.fetchval(
        "SELECT sealed FROM agent_keys WHERE agent = $1 AND revoked_at IS NULL", agent
    )
    return sealed


async def add_key(session: Session, agent: str, key: str, sealed: str, endorsement: str) -> None:
    """Unless the agent has just been given another."""
    query = "INSERT INTO agent_keys (key, agent, sealed, endorsement) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING"
    await session.execute(query, key, agent, sealed, endorsement)


async def keys(session: Session, agents: list[str]) -> list[AgentKey]:
    rows = await session.fetch("SELECT * FROM agent_keys WHERE agent = ANY($1) ORDER BY created_at", agents)
    return [AgentKey(**row) for row in rows]


async def revoke_key(session: Session, agent: str) -> None:
    query = "UPDATE agent_keys SET revoked_at = clock_timestamp() WHERE agent = $1 AND revoked_at IS NULL"
    await session.execute(query, agent)


async def next_seq(transaction: Session, team: str, writer: str, once: str | None) -> int | None:
    """The writer's turn lasts until the transaction ends. None if the entry `once` is already there."""
    await locks.take(transaction, Lock.LEDGER, team + writer)
    seq: int | None = await transaction.fetchval(
        """
        SELECT coalesce(max(seq), 0) + 1 FROM ledger WHERE team = $1 AND writer = $2
        HAVING NOT EXISTS (SELECT FROM ledger WHERE team = $1 AND once = $3)
        """,
        *(team, writer, once),
    )
    return seq


async def append(transaction: Session, entry: LedgerEntry, once: str | None) -> None:
    query = "INSERT INTO ledger (team, writer, seq, once, body) VALUES ($1, $2, $3, $4, $5)"
    await transaction.execute(query, entry.team, entry.writer, entry.seq, once, entry.model_dump_json())


async def bodies(session: Session, team: str, latest: int | None) -> list[str]:
    """Oldest first."""
    rows = await session.fetch("SELECT body FROM ledger WHERE team = $1 ORDER BY n DESC LIMIT $2", team, latest)
    return [row["body"] for row in reversed(rows)]


async def add_task(transaction: Session, team: str, task: int, title: str) -> None:
    await transaction.execute("INSERT INTO tasks (team, id, title) VALUES ($1, $2, $3)", team, task, title)


async def take_task(transaction: Session, team: str, agent: str, *, even_own: bool) -> Task | None:
    """The first open task. One that this agent last held is left for another, unless `even_own`."""
    row = await transaction.fetchrow(
        """
        UPDATE tasks SET status = 'claimed', holder = $2, attempts = attempts + 1 WHERE team = $1 AND id = (
            SELECT id FROM tasks WHERE team = $1 AND status = 'open' AND ($3 OR holder IS DISTINCT FROM $2)
            ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
        ) RETURNING *
        """,
        *(team, agent, even_own),
    )
    return Task(**row) if row else None


async def leave_task(transaction: Session, team: str, task: Task, status: str) -> bool:
    """False if that claim has already ended."""
    query = "UPDATE tasks SET status = $4 WHERE team = $1 AND id = $2 AND attempts = $3 AND status = 'claimed'"
    return bool(await transaction.fetchval(f"{query} RETURNING true", team, task.id, task.attempts, status))


async def board(session: Session, team: str) -> list[Task]:
    return [Task(**row) for row in await session.fetch("SELECT * FROM tasks WHERE team = $1 ORDER BY id", team)]

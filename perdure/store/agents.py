"""Agents, with what they have spent and how their tools have done."""

import json

from perdure.errors import NotFound
from perdure.schema.agents import Agent, AgentSpec
from perdure.schema.base import Page
from perdure.schema.jobs import Tally
from perdure.store import locks
from perdure.store.database import TODAY, Row, Session
from perdure.store.locks import Lock
from perdure.store.paging import page

_VIEW = f"""
    SELECT name, spec, cloned_from, paused, created_at,
        (SELECT coalesce(sum(usd), 0) FROM spend WHERE agent = name AND day = {TODAY}) AS usd_today,
        ARRAY(
            SELECT (tool, verdict, calls) FROM track_records WHERE agent = name
            UNION ALL
            SELECT (tool.key, verdict.key, verdict.value::bigint)
            FROM jobs, json_each(pulse -> 'tally') tool, json_each_text(tool.value) verdict
            WHERE agent = name AND ended_at IS NULL
        ) AS verdicts
    FROM agents
"""


def _agent(row: Row) -> Agent:
    record: Tally = {}
    for tool, verdict, calls in row["verdicts"]:
        counts = record.setdefault(tool, {})
        counts[verdict] = counts.get(verdict, 0) + calls
    return Agent.model_validate(json.loads(row["spec"]) | dict(row) | {"track_record": record})


async def get(session: Session, name: str) -> Agent:
    row = await session.fetchrow(f"{_VIEW} WHERE name = $1", name)
    if row is None:
        raise NotFound(f"there is no agent {name}")
    return _agent(row)


async def search(session: Session, limit: int, cursor: str | None) -> Page[Agent]:
    rows = await session.fetch(f"{_VIEW} WHERE name > $1 ORDER BY name LIMIT $2", cursor or "", limit + 1)
    return page(rows, limit, "name", _agent)


async def lock(transaction: Session, name: str) -> AgentSpec | None:
    """Hold off new jobs of this agent, so that none misses the change about to be made."""
    spec = await transaction.fetchval("SELECT spec FROM agents WHERE name = $1 FOR UPDATE", name)
    return None if spec is None else AgentSpec.model_validate_json(spec)


async def put(session: Session, name: str, spec: AgentSpec) -> None:
    await session.execute(
        """
        INSERT INTO agents (name, spec, concurrency) VALUES ($1, $2, $3)
        ON CONFLICT (name) DO UPDATE SET spec = excluded.spec, concurrency = excluded.concurrency
        """,
        *(name, spec.model_dump_json(), spec.concurrency),
    )


async def set_paused(transaction: Session, name: str, paused: bool) -> None:
    """A job that finds its slot gone stops before its next tool."""
    await locks.take(transaction, Lock.SLOTS, name)
    if not await transaction.fetchval("UPDATE agents SET paused = $2 WHERE name = $1 RETURNING true", name, paused):
        raise NotFound(f"there is no agent {name}")
    if paused:
        await transaction.execute("UPDATE jobs SET slot = false WHERE agent = $1 AND slot", name)

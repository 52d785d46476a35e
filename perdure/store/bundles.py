"""The parts of an agent that only exporting, importing and cloning read or write."""

import json
from collections.abc import Sequence

from perdure.errors import Conflict
from perdure.schema.agents import AgentSpec
from perdure.schema.learning import BundledTool
from perdure.store import tools
from perdure.store.database import Session


async def create(transaction: Session, name: str, spec: AgentSpec, cloned_from: str | None) -> None:
    """Only the agent that a new database comes with can be replaced, and only while it is as it came."""
    query = """
        INSERT INTO agents (name, spec, concurrency, cloned_from) VALUES ($1, $2, $3, $4)
        ON CONFLICT (name) DO UPDATE SET spec = $2, concurrency = $3, cloned_from = $4
        WHERE agents.spec::text = '{"concurrency": 8}' AND $4 IS NULL AND $1 NOT IN (
            SELECT agent FROM jobs UNION ALL SELECT agent FROM tools UNION ALL SELECT agent FROM skills
            UNION ALL SELECT agent FROM heuristics UNION ALL SELECT subject FROM lore
        ) RETURNING true
    """
    if not await transaction.fetchval(query, name, spec.model_dump_json(), spec.concurrency, cloned_from):
        raise Conflict(f"there is already an agent {name}, and nothing was changed; choose another name")


async def lore_of(session: Session, agent: str) -> list[str]:
    rows = await session.fetch("SELECT text FROM lore WHERE reach = 'agent' AND subject = $1 ORDER BY id", agent)
    return [row["text"] for row in rows]


async def tools_of(session: Session, agent: str) -> list[BundledTool]:
    """The version in use of each."""
    rows = await session.fetch(
        """
        SELECT json_build_object(
            'name', name, 'description', description, 'source', source, 'tests', tests, 'input_schema', input_schema,
            'status', CASE WHEN disabled THEN 'disabled' WHEN status = 'retired' THEN status ELSE 'active' END
        ) FROM tools JOIN tool_versions USING (agent, name, version) WHERE agent = $1 ORDER BY name
        """,
        agent,
    )
    return [BundledTool(**json.loads(row[0])) for row in rows]


async def add_tool(transaction: Session, agent: str, tool: BundledTool, *, proven: bool) -> int:
    """One that is not `proven` stays a draft. Returns the version's id."""
    number = await tools.add_draft(transaction, agent, tool.name, tool)
    if proven:
        await tools.record_trial(transaction, number, tool.input_schema, [])
    if proven and tool.status == "retired":
        await transaction.execute("UPDATE tool_versions SET status = 'retired' WHERE id = $1", number)
    if tool.status == "disabled":
        await tools.set_disabled(transaction, agent, tool.name, True)
    return number


async def copy_memories(transaction: Session, source: str, agent: str, only: Sequence[str] | None) -> None:
    kept = "id, kind, text, source, reason, at, superseded, recalls, touched_at, condensed, promoted"
    await transaction.execute(
        f"""
        INSERT INTO memories (owner, {kept})
        SELECT $2, {kept} FROM memories WHERE owner = $1 AND ($3::text[] IS NULL OR id = ANY($3)) ORDER BY n
        """,
        *(source, agent, only),
    )

"""Self-written tools and their versions. Each write that a job makes is safe to repeat."""

import json
from typing import Any, NamedTuple

from pydantic_core import to_json

from perdure.errors import Conflict, NotFound
from perdure.journal.catalog import Listing
from perdure.models.conversation import ToolSpec
from perdure.schema.base import Page
from perdure.schema.tools import OwnTool, ToolDraft, ToolHistory, ToolVersion
from perdure.store import locks
from perdure.store.database import Row, Session
from perdure.store.locks import Lock
from perdure.store.paging import page

MOST_TOOLS = 1000
RETIRE_AT = 4

_TOOLS = """
    SELECT tool.*, shown.description,
        CASE WHEN disabled THEN 'disabled' WHEN tool.version IS NULL THEN 'draft'
             WHEN shown.status = 'retired' THEN 'retired' ELSE 'active' END AS status
    FROM tools tool JOIN tool_versions shown USING (agent, name)
    WHERE shown.version = coalesce(tool.version, latest)
"""


class Runnable(NamedTuple):
    source: str
    errors: int
    withdrawn: str | None
    """Why it may no longer run."""


def _version(row: Row) -> ToolVersion:
    parsed = {"tests": json.loads(row["tests"]), "input_schema": json.loads(row["input_schema"] or "null")}
    return ToolVersion.model_validate(dict(row) | parsed | {"errors": len(row["failed_calls"])})


async def usable(session: Session, agent: str) -> list[Listing]:
    """What a job that starts now gets. The agent's own name hides a shared one."""
    rows = await session.fetch(
        """
        WITH offer AS (
            SELECT agent, name, version, disabled FROM tools WHERE agent = $1 AND (version IS NOT NULL OR disabled)
            UNION ALL
            SELECT agent, name, shared_version, disabled FROM tools WHERE shared_version IS NOT NULL AND agent <> $1
        )
        SELECT id, name, description, input_schema
        FROM (SELECT DISTINCT ON (name) * FROM offer ORDER BY name, agent <> $1) chosen
        JOIN tool_versions USING (agent, name, version)
        WHERE status = 'promoted' AND NOT disabled ORDER BY name
        """,
        agent,
    )
    return [listing(row["id"], row["name"], row["description"], json.loads(row["input_schema"])) for row in rows]


def listing(number: int, name: str, description: str, schema: dict[str, Any]) -> Listing:
    return Listing(spec=ToolSpec(name=name, description=description, input_schema=schema), ref=str(number))


async def runnable(session: Session, number: int, agent: str) -> Runnable:
    row = await session.fetchrow(
        """
        SELECT source, cardinality(failed_calls),
            CASE WHEN disabled THEN 'disabled' WHEN status = 'retired' THEN 'retired'
                 WHEN agent <> $2 AND shared_version IS NULL THEN 'no longer shared' END
        FROM tool_versions JOIN tools USING (agent, name) WHERE id = $1
        """,
        *(number, agent),
    )
    return Runnable(*row) if row else Runnable("", 0, "deleted")


async def add_draft(
    transaction: Session, agent: str, name: str, draft: ToolDraft, key: str | None = None, job: str | None = None
) -> int:
    """Returns the new version's id."""
    tool = await transaction.fetchrow(
        """
        INSERT INTO tools (agent, name) VALUES ($1, $2) ON CONFLICT (agent, name) DO UPDATE SET name = excluded.name
        RETURNING latest, disabled, (SELECT count(*) FROM tools WHERE agent = $1) AS others
        """,
        *(agent, name),
    )
    assert tool is not None
    number: int | None = await transaction.fetchval("SELECT id FROM tool_versions WHERE key = $1", key)
    if number:
        return number
    if tool["disabled"]:
        raise Conflict(f"a person has disabled {name}, so it takes no new version")
    if not tool["latest"] and tool["others"] >= MOST_TOOLS:
        raise Conflict(f"agent {agent} already has {MOST_TOOLS:,} tools, which is the most")
    added: int = await transaction.fetchval(
        """
        WITH tool AS (UPDATE tools SET latest = latest + 1 WHERE agent = $1 AND name = $2 RETURNING latest)
        INSERT INTO tool_versions (agent, name, version, key, job, description, source, tests)
        SELECT $1, $2, latest, $3, $4, $5, $6, $7 FROM tool RETURNING id
        """,
        *(agent, name, key, job, draft.description, draft.source, to_json(draft.tests).decode()),
    )
    return added


async def record_trial(session: Session, number: int, schema: dict[str, Any] | None, faults: list[str]) -> ToolVersion:
    """A draft is promoted or rejected by its first trial. A later one only records what it found."""
    await session.execute(
        """
        WITH before AS (SELECT status FROM tool_versions WHERE id = $1 FOR UPDATE), tried AS (
            UPDATE tool_versions SET faults = $3, tested_at = now(), input_schema = coalesce(input_schema, $2),
                status = CASE WHEN before.status = 'draft' THEN $4 ELSE before.status END
            FROM before WHERE id = $1 RETURNING agent, name, version, before.status = 'draft' AS first
        )
        UPDATE tools SET version = greatest(tools.version, tried.version) FROM tried
        WHERE (tools.agent, tools.name) = (tried.agent, tried.name) AND first AND $4 = 'promoted'
        """,
        *(number, schema and to_json(schema).decode(), faults, "rejected" if faults else "promoted"),
    )
    return await version(session, number)


async def record_failure(session: Session, number: int, key: str) -> bool:
    """Returns whether the version is now retired."""
    status = await session.fetchval(
        """
        UPDATE tool_versions SET failed_calls = array_remove(failed_calls, $2) || $2::text,
            status = CASE WHEN cardinality(array_remove(failed_calls, $2)) + 1 >= $3 THEN 'retired' ELSE status END
        WHERE id = $1 RETURNING status
        """,
        *(number, key, RETIRE_AT),
    )
    return bool(status == "retired")


async def record_success(session: Session, number: int) -> None:
    await session.execute("UPDATE tool_versions SET failed_calls = '{}' WHERE id = $1 AND status <> 'retired'", number)


async def version(session: Session, number: int) -> ToolVersion:
    row = await session.fetchrow("SELECT * FROM tool_versions WHERE id = $1", number)
    if row is None:
        raise NotFound("that version of the tool was deleted")
    return _version(row)


async def version_id(session: Session, agent: str, name: str, wanted: int | None) -> int:
    """Of the version wanted, or else the one in use, or else the latest."""
    tool = await get(session, agent, name)
    number: int | None = await session.fetchval(
        """SELECT id FROM tool_versions WHERE agent = $1 AND name = $2 AND version = coalesce($3, version)
        ORDER BY version DESC LIMIT 1""",
        *(agent, name, wanted or tool.version),
    )
    if number is None:
        raise NotFound(f"{name} has no version {wanted}")
    return number


async def get(session: Session, agent: str, name: str) -> OwnTool:
    row = await session.fetchrow(f"{_TOOLS} AND agent = $1 AND name = $2", agent, name)
    if row is None:
        raise NotFound(f"agent {agent} has no tool {name}")
    return OwnTool(**row)


async def history(session: Session, agent: str, name: str) -> ToolHistory:
    tool = await get(session, agent, name)
    query = "SELECT * FROM tool_versions WHERE agent = $1 AND name = $2 ORDER BY version DESC LIMIT 100"
    return ToolHistory(**dict(tool), versions=[_version(row) for row in await session.fetch(query, agent, name)])


async def search(session: Session, agent: str | None, limit: int, cursor: int | None) -> Page[OwnTool]:
    """Oldest first."""
    query = f"{_TOOLS} AND n > $1 AND agent = coalesce($3, agent) ORDER BY n LIMIT $2"
    return page(await session.fetch(query, cursor or 0, limit + 1, agent), limit, "n", lambda row: OwnTool(**row))


async def set_disabled(transaction: Session, agent: str, name: str, disabled: bool) -> None:
    """Enabling also brings a retired tool back."""
    tool = await get(transaction, agent, name)
    await transaction.execute("UPDATE tools SET disabled = $3 WHERE agent = $1 AND name = $2", agent, name, disabled)
    if not disabled:
        for kept in filter(None, (tool.version, tool.shared_version)):
            await _reinstate(transaction, agent, name, kept)


async def roll_back(transaction: Session, agent: str, name: str, wanted: int | None) -> None:
    """To the version wanted, or else the last good one before that in use. A share of the one left follows."""
    tool = await get(transaction, agent, name)
    target = wanted or await transaction.fetchval(
        "SELECT max(version) FROM tool_versions WHERE agent = $1 AND name = $2 AND version < $3 AND status = $4",
        *(agent, name, tool.version, "promoted"),
    )
    if target is None:
        raise Conflict(f"{name} has no earlier version that passed its tests and is not retired")
    if not await _reinstate(transaction, agent, name, target):
        raise Conflict(f"{name} has no version {target} that passed its tests")
    await transaction.execute(
        """UPDATE tools SET version = $3, shared_version = CASE WHEN shared_version = version THEN $3
        ELSE shared_version END WHERE agent = $1 AND name = $2""",
        *(agent, name, target),
    )


async def _reinstate(transaction: Session, agent: str, name: str, kept: int) -> bool:
    return bool(
        await transaction.fetchval(
            """UPDATE tool_versions SET status = 'promoted', failed_calls = '{}'
            WHERE agent = $1 AND name = $2 AND version = $3 AND status IN ('promoted', 'retired') RETURNING true""",
            *(agent, name, kept),
        )
    )


async def share(transaction: Session, number: int) -> None:
    """Give every agent exactly this version."""
    shared = await version(transaction, number)
    if shared.status != "promoted":
        raise Conflict(f"version {shared.version} of {shared.name} is {shared.status}, so it cannot be shared")
    await locks.take(transaction, Lock.SHARED_TOOL, shared.name)
    query = "SELECT agent FROM tools WHERE name = $1 AND agent <> $2 AND shared_version IS NOT NULL"
    if other := await transaction.fetchval(query, shared.name, shared.agent):
        raise Conflict(f"agent {other} already shares a tool named {shared.name}")
    query = "UPDATE tools SET shared_version = $3 WHERE agent = $1 AND name = $2"
    await transaction.execute(query, shared.agent, shared.name, shared.version)


async def unshare(session: Session, agent: str, name: str) -> None:
    await session.execute("UPDATE tools SET shared_version = NULL WHERE agent = $1 AND name = $2", agent, name)

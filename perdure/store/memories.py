"""Memories: written, read, corrected and forgotten. An `owner` is an agent's name, or a `collection_owner`."""

import json
import secrets
from collections.abc import Sequence

from pydantic_core import to_json

from perdure.errors import NotFound
from perdure.schema.base import Page
from perdure.schema.memory import Kind, Memory, MemorySpec
from perdure.store import locks
from perdure.store.database import Row, Session
from perdure.store.locks import Lock
from perdure.store.paging import page

COLUMNS = "n, owner, id, kind, text, source, reason, at, superseded, recalls"


def as_memory(row: Row) -> Memory:
    collection = row["owner"][1:] if row["owner"].startswith("@") else None
    return Memory.model_validate(dict(row) | {"superseded": json.loads(row["superseded"]), "collection": collection})


async def add(session: Session, owner: str, specs: Sequence[MemorySpec], source: str, reason: str) -> list[Memory]:
    """Returns those added, which leaves out any whose id is taken. `source` and `reason` are defaults."""
    rows = [
        spec.model_dump()
        | {
            "id": spec.id or f"m_{secrets.token_hex(6)}",
            "source": spec.source or source,
            "reason": spec.reason or reason,
        }
        for spec in specs
    ]
    added = await session.fetch(
        f"""
        INSERT INTO memories (owner, id, kind, text, source, reason, at, superseded)
        SELECT $1, id, kind, text, source, reason, coalesce(at, now()), superseded
        FROM json_to_recordset($2)
            AS given (id text, kind text, text text, source text, reason text, at timestamptz, superseded json)
        ON CONFLICT (owner, id) DO NOTHING RETURNING {COLUMNS}
        """,
        *(owner, to_json(rows).decode()),
    )
    return [as_memory(row) for row in added]


async def get(session: Session, owner: str, memory: str) -> Memory:
    row = await session.fetchrow(f"SELECT {COLUMNS} FROM memories WHERE owner = $1 AND id = $2", owner, memory)
    if row is None:
        raise NotFound(f"{owner} has no memory {memory}")
    return as_memory(row)


async def saying(session: Session, owner: str, text: str) -> Memory | None:
    """The memory that already says just this."""
    same = "hashtext(lower(text)) = hashtext(lower($2)) AND lower(text) = lower($2)"
    row = await session.fetchrow(f"SELECT {COLUMNS} FROM memories WHERE owner = $1 AND {same} LIMIT 1", owner, text)
    return as_memory(row) if row else None


async def listing(session: Session, owner: str, kind: Kind | None, limit: int, cursor: int | None) -> Page[Memory]:
    """Oldest first."""
    of_kind = "kind = $4" if kind else "$4::text IS NULL"
    query = f"SELECT {COLUMNS} FROM memories WHERE owner = $1 AND n > $2 AND {of_kind} ORDER BY n LIMIT $3"
    return page(await session.fetch(query, owner, cursor or 0, limit + 1, kind), limit, "n", as_memory)


async def lock(transaction: Session, owner: str, memory: str) -> None:
    await locks.take(transaction, Lock.MEMORY, f"{owner} {memory}")


async def delete(session: Session, owner: str, memory: str) -> None:
    await session.execute("DELETE FROM memories WHERE owner = $1 AND id = $2", owner, memory)


async def was_changed_by(session: Session, memory: str, key: str) -> bool:
    """Whether the tool call with this key has already had its effect on the memory."""
    query = "SELECT EXISTS (SELECT FROM audit WHERE subject = $1 AND detail ->> 'key' = $2)"
    return bool(await session.fetchval(query, memory, key))

"""Hooks, and the calls that each has accepted."""

import json

from perdure.errors import NotFound
from perdure.schema.base import Page
from perdure.schema.webhooks import HOOKS_PATH, Hook, HookSpec
from perdure.store.database import Row, Session
from perdure.store.paging import page

_VIEW = "SELECT *, (SELECT max(at) FROM hook_calls WHERE hook = name) AS called_at FROM hooks"


def _hook(row: Row) -> Hook:
    return Hook.model_validate(json.loads(row["spec"]) | dict(row) | {"path": HOOKS_PATH + row["name"]})


async def put(session: Session, name: str, spec: HookSpec, sealed: str) -> bool:
    """Returns whether the hook is new. One that exists keeps its secret."""
    query = """
        INSERT INTO hooks (name, spec, sealed) VALUES ($1, $2, $3)
        ON CONFLICT (name) DO UPDATE SET spec = $2 RETURNING sealed = $3
    """
    return bool(await session.fetchval(query, name, spec.model_dump_json(by_alias=True), sealed))


async def get(session: Session, name: str) -> tuple[Hook, str]:
    """With its sealed secret."""
    row = await session.fetchrow(f"{_VIEW} WHERE name = $1", name)
    if row is None:
        raise NotFound(f"there is no hook {name}")
    return _hook(row), row["sealed"]


async def search(session: Session, limit: int, cursor: str | None) -> Page[Hook]:
    rows = await session.fetch(f"{_VIEW} WHERE name > $1 ORDER BY name LIMIT $2", cursor or "", limit + 1)
    return page(rows, limit, "name", _hook)


async def delete(session: Session, name: str) -> None:
    if not await session.fetchval("DELETE FROM hooks WHERE name = $1 RETURNING true", name):
        raise NotFound(f"there is no hook {name}")


async def set_paused(session: Session, name: str, paused: bool) -> None:
    await session.execute("UPDATE hooks SET paused = $2 WHERE name = $1", name, paused)


async def pause_all(session: Session) -> None:
    """Those that start jobs. A call that only wakes one cannot lift its pause."""
    await session.execute("UPDATE hooks SET paused = true WHERE spec ->> 'wake' IS NULL")


async def hold(transaction: Session, name: str) -> bool:
    """Make its calls take turns. False if it is paused or gone."""
    return bool(await transaction.fetchval("SELECT NOT paused FROM hooks WHERE name = $1 FOR NO KEY UPDATE", name))


async def earlier_call(session: Session, name: str, key: bytes) -> str | None:
    job: str | None = await session.fetchval("SELECT job FROM hook_calls WHERE hook = $1 AND key = $2", name, key)
    return job


async def calls_in_last_minute(session: Session, name: str) -> int:
    query = "SELECT count(*) FROM hook_calls WHERE hook = $1 AND at > now() - interval '1 minute'"
    return int(await session.fetchval(query, name))


async def add_call(session: Session, name: str, key: bytes, job: str) -> None:
    await session.execute("INSERT INTO hook_calls (hook, key, job) VALUES ($1, $2, $3)", name, key, job)


async def untold(session: Session, job: str) -> int:
    """How many calls have come for a job since its model last decided anything."""
    query = """
        SELECT count(*) FROM hooks JOIN hook_calls ON hook = name
        WHERE spec ->> 'wake' = $1 AND job = $1 AND at > coalesce((
            SELECT (body::json ->> 'at')::timestamptz FROM entries
            WHERE job = $1 AND kind = 'observe' ORDER BY seq DESC LIMIT 1), '-infinity')
    """
    return int(await session.fetchval(query, job))

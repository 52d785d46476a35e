"""Schedules. Every change takes a new version, which Temporal is then owed."""

import json
from datetime import datetime

from perdure.errors import NotFound
from perdure.schema.base import Page
from perdure.schema.schedules import Schedule, ScheduleSpec, ScheduleState
from perdure.store import firings
from perdure.store.database import Row, Session
from perdure.store.paging import page

_CHANGED = "version = nextval('schedule_versions'), mirrored = false"
_VIEW = f"""
    SELECT *, (SELECT to_json(last) FROM ({firings.VIEW} WHERE schedule = name ORDER BY firings.id DESC LIMIT 1) last)
        AS last
    FROM schedules
"""
_PASSED = """
    state <> 'finished' AND (spec ->> 'until_passed')::boolean
    AND EXISTS (SELECT FROM last_runs WHERE schedule = name AND outcome = 'verified' AND created_at > armed_at)
"""


def _schedule(row: Row) -> Schedule:
    return Schedule.model_validate(json.loads(row["spec"]) | dict(row) | {"last": json.loads(row["last"] or "null")})


async def get(session: Session, name: str, *, lock: bool = False) -> Schedule:
    if lock:
        await session.execute("SELECT FROM schedules WHERE name = $1 FOR NO KEY UPDATE", name)
    row = await session.fetchrow(f"{_VIEW} WHERE name = $1", name)
    if row is None:
        raise NotFound(f"there is no schedule {name}")
    return _schedule(row)


async def search(session: Session, limit: int, cursor: str | None) -> Page[Schedule]:
    rows = await session.fetch(f"{_VIEW} WHERE name > $1 ORDER BY name LIMIT $2", cursor or "", limit + 1)
    return page(rows, limit, "name", _schedule)


async def put(session: Session, name: str, spec: ScheduleSpec, state: ScheduleState, next_at: datetime | None) -> None:
    await session.execute(
        f"""
        INSERT INTO schedules (name, spec, state, next_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT (name) DO UPDATE SET spec = $2, state = $3, next_at = $4, armed_at = now(), {_CHANGED}
        """,
        *(name, spec.model_dump_json(by_alias=True), state, next_at),
    )


async def set_state(transaction: Session, name: str, state: ScheduleState, next_at: datetime | None = None) -> None:
    await transaction.execute(
        f"""
        UPDATE schedules SET state = $2, next_at = $3, {_CHANGED},
            armed_at = CASE WHEN state = 'finished' THEN now() ELSE armed_at END
        WHERE name = $1
        """,
        *(name, state, next_at),
    )
    if state != "active":
        await firings.drop_waiting(transaction, name, f"the schedule was {state}")


async def pause_all(transaction: Session) -> list[str]:
    query = "SELECT name FROM schedules WHERE state <> 'finished' ORDER BY name FOR NO KEY UPDATE"
    names = [row["name"] for row in await transaction.fetch(query)]
    for name in names:
        await set_state(transaction, name, "paused")
    await transaction.execute("SELECT pg_notify('perdure_chores', 'chores')")
    return names


async def delete(session: Session, name: str) -> None:
    if not await session.fetchval("DELETE FROM schedules WHERE name = $1 RETURNING true", name):
        raise NotFound(f"there is no schedule {name}")


async def advance(transaction: Session, seen: Schedule, next_at: datetime | None) -> bool:
    """Claim the times from `seen.next_at` up to `next_at`. False if another has, or the schedule has changed."""
    query = "UPDATE schedules SET next_at = $4 WHERE name = $1 AND version = $2 AND next_at = $3 RETURNING true"
    return bool(await transaction.fetchval(query, seen.name, seen.version, seen.next_at, next_at))


async def has_passed(session: Session, name: str) -> bool:
    """A standing goal's run has ended verified."""
    return bool(await session.fetchval(f"SELECT true FROM schedules WHERE name = $1 AND {_PASSED}", name))


async def overdue(session: Session, limit: int) -> list[str]:
    """Those that Temporal should have rung for by now."""
    query = "SELECT name FROM schedules WHERE next_at < now() - interval '5 seconds' ORDER BY next_at LIMIT $1"
    return [row["name"] for row in await session.fetch(query, limit)]


async def unsettled(session: Session) -> list[str]:
    """Those with a firing that can now be decided, or a standing goal that is met."""
    rows = await session.fetch(
        f"""
        SELECT schedule AS name FROM firings waiting WHERE status = 'waiting' AND (cause IN ('clock', 'manual')
            OR NOT EXISTS (SELECT FROM firings WHERE schedule = waiting.schedule AND live AND job IS NOT NULL))
        UNION SELECT name FROM schedules WHERE {_PASSED}
        """
    )
    return [row["name"] for row in rows]


async def unmirrored(session: Session, limit: int) -> list[str]:
    query = "SELECT name FROM schedules WHERE NOT mirrored ORDER BY next_at LIMIT $1"
    return [row["name"] for row in await session.fetch(query, limit)]


async def mark_mirrored(session: Session, name: str, version: int) -> bool:
    """Temporal was just given this version, perhaps over a newer one. False if the schedule is gone."""
    query = "UPDATE schedules SET mirrored = (version = $2) WHERE name = $1 RETURNING true"
    return bool(await session.fetchval(query, name, version))


async def doubt_mirrors(session: Session) -> None:
    await session.execute("UPDATE schedules SET mirrored = false")

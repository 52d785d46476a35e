"""Notifiers, and the outbox of what each is to be told. Triggers write the news of jobs."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic_core import to_json

from perdure.errors import NotFound
from perdure.schema.base import Page
from perdure.schema.webhooks import Notification, Notifier, NotifierSpec
from perdure.store.database import Row, Session
from perdure.store.paging import NEWEST, page

_NUDGE = "pg_notify('perdure_chores', 'chores')"


class Letter(NamedTuple):
    notification: Notification
    sealed_url: str
    sealed_secret: str


def _notification(row: Row) -> Notification:
    return Notification.model_validate(dict(row) | {"data": json.loads(row["data"])})


async def put_notifier(
    session: Session, name: str, spec: NotifierSpec, sealed_url: str, sealed_secret: str
) -> tuple[Notifier, bool]:
    """With whether it is new. One that exists keeps its secret, and what is pending goes to the new URL."""
    row = await session.fetchrow(
        """
        INSERT INTO notifiers VALUES ($1, $2, $3, $4, $5, $6, $7)
        ON CONFLICT (name) DO UPDATE SET origin = $2, sealed_url = $3, events = $5, agent = $6, schedule = $7
        RETURNING *
        """,
        *(name, spec.origin, sealed_url, sealed_secret, spec.events, spec.agent, spec.schedule),
    )
    assert row is not None
    return Notifier(**row), row["sealed_secret"] == sealed_secret


async def notifiers(session: Session, limit: int, cursor: str | None) -> Page[Notifier]:
    query = "SELECT * FROM notifiers WHERE name > $1 ORDER BY name LIMIT $2"
    return page(await session.fetch(query, cursor or "", limit + 1), limit, "name", lambda row: Notifier(**row))


async def require_notifier(session: Session, name: str) -> None:
    if not await session.fetchval("SELECT true FROM notifiers WHERE name = $1", name):
        raise NotFound(f"there is no notifier {name}")


async def delete_notifier(session: Session, name: str) -> None:
    await require_notifier(session, name)
    await session.execute("DELETE FROM notifiers WHERE name = $1", name)


async def announce(transaction: Session, event: str, topic: str, news: Mapping[str, Any]) -> None:
    """To every notifier that wants it, once for each topic."""
    await transaction.execute("SELECT announce($1, $2, $3)", event, topic, to_json(news).decode())


async def add_test(session: Session, notifier: str, notification: str) -> Notification:
    await require_notifier(session, notifier)
    query = (
        f"INSERT INTO notifications (id, notifier, event, data) VALUES ($1, $2, 'test', '{{}}') RETURNING *, {_NUDGE}"
    )
    row = await session.fetchrow(query, notification, notifier)
    assert row is not None
    return _notification(row)


async def retry_failed(session: Session, notifier: str) -> list[str]:
    await require_notifier(session, notifier)
    rows = await session.fetch(
        f"""
        UPDATE notifications SET status = 'pending', attempts = 0, owed_at = now()
        WHERE notifier = $1 AND status = 'failed' RETURNING id, {_NUDGE}
        """,
        notifier,
    )
    return [row["id"] for row in rows]


async def history(session: Session, notifier: str, limit: int, cursor: int | None) -> Page[Notification]:
    """Newest first."""
    await require_notifier(session, notifier)
    query = "SELECT * FROM notifications WHERE notifier = $1 AND n < $2 ORDER BY n DESC LIMIT $3"
    return page(await session.fetch(query, notifier, cursor or NEWEST, limit + 1), limit, "n", _notification)


async def take_owed(session: Session, limit: int) -> list[str]:
    """Those that may have no workflow. Each is offered again a minute later, until an attempt is recorded."""
    rows = await session.fetch(
        """
        WITH forgotten AS (DELETE FROM notifications WHERE owed_at IS NULL AND created_at < now() - interval '30 days')
        UPDATE notifications SET owed_at = now() + interval '1 minute' WHERE id IN (
            SELECT id FROM notifications WHERE owed_at <= now() ORDER BY owed_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED
        ) RETURNING id, n
        """,
        limit,
    )
    return [row["id"] for row in sorted(rows, key=lambda row: row["n"])]


async def owe_all(session: Session) -> None:
    await session.execute("UPDATE notifications SET owed_at = now() WHERE owed_at IS NOT NULL")


async def pending(session: Session, notification: str) -> Letter | None:
    row = await session.fetchrow(
        """
        SELECT notifications.*, sealed_url, sealed_secret FROM notifications JOIN notifiers ON name = notifier
        WHERE id = $1 AND status = 'pending'
        """,
        notification,
    )
    return Letter(_notification(row), row["sealed_url"], row["sealed_secret"]) if row else None


async def record_attempt(session: Session, notification: str, status: str, detail: str, pause: float | None) -> None:
    await session.execute(
        """
        UPDATE notifications
        SET status = $2, detail = $3, attempts = attempts + 1, owed_at = now() + make_interval(secs => $4::float8 + 60)
        WHERE id = $1 AND status = 'pending'
        """,
        *(notification, status, detail, pause),
    )

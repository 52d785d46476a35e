"""Tokens, sealed secrets and the audit log."""

import json
from typing import Any

from pydantic_core import to_json

from perdure.errors import Conflict, NotFound
from perdure.schema.access import AuditRecord, Scope, Secret, Token
from perdure.schema.base import Page
from perdure.store.database import Session
from perdure.store.paging import NEWEST, page


async def add_token(session: Session, name: str, sha256: bytes, scope: Scope) -> Token:
    query = "INSERT INTO tokens (name, sha256, scope) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING *"
    row = await session.fetchrow(query, name, sha256, scope)
    if row is None:
        raise Conflict(f"there is already a token named {name}")
    return Token(**row)


async def find_token(session: Session, sha256: bytes) -> Token | None:
    row = await session.fetchrow("SELECT * FROM tokens WHERE sha256 = $1", sha256)
    return Token(**row) if row else None


async def tokens(session: Session, limit: int, cursor: str | None) -> Page[Token]:
    rows = await session.fetch("SELECT * FROM tokens WHERE name > $1 ORDER BY name LIMIT $2", cursor or "", limit + 1)
    return page(rows, limit, "name", lambda row: Token(**row))


async def revoke_token(session: Session, name: str) -> None:
    if not await session.fetchval("DELETE FROM tokens WHERE name = $1 RETURNING true", name):
        raise NotFound(f"there is no token named {name}")


async def put_secret(session: Session, name: str, sealed: str) -> Secret:
    row = await session.fetchrow(
        """
        INSERT INTO secrets (name, sealed) VALUES ($1, $2)
        ON CONFLICT (name) DO UPDATE SET sealed = excluded.sealed, updated_at = now() RETURNING *
        """,
        *(name, sealed),
    )
    assert row is not None
    return Secret(**row)


async def sealed_secrets(session: Session) -> dict[str, str]:
    return {row["name"]: row["sealed"] for row in await session.fetch("SELECT name, sealed FROM secrets")}


async def secrets(session: Session, limit: int, cursor: str | None) -> Page[Secret]:
    rows = await session.fetch("SELECT * FROM secrets WHERE name > $1 ORDER BY name LIMIT $2", cursor or "", limit + 1)
    return page(rows, limit, "name", lambda row: Secret(**row))


async def delete_secret(session: Session, name: str) -> None:
    if not await session.fetchval("DELETE FROM secrets WHERE name = $1 RETURNING true", name):
        raise NotFound(f"there is no secret named {name}")


async def audit(session: Session, actor: str, action: str, subject: str, **detail: Any) -> None:
    query = "INSERT INTO audit (actor, action, subject, detail) VALUES ($1, $2, $3, $4)"
    await session.execute(query, actor, action, subject, to_json(detail).decode())


async def audit_log(
    session: Session, subject: str | None, limit: int, cursor: int | None, newest_first: bool = False
) -> Page[AuditRecord]:
    beyond, order, start = ("<", "DESC", NEWEST) if newest_first else (">", "", 0)
    about = "subject = $3" if subject else "$3::text IS NULL"
    query = f"SELECT * FROM audit WHERE id {beyond} $1 AND {about} ORDER BY id {order} LIMIT $2"
    rows = await session.fetch(query, cursor or start, limit + 1, subject)
    return page(rows, limit, "id", lambda row: AuditRecord(**dict(row) | {"detail": json.loads(row["detail"])}))

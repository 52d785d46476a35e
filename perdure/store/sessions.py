"""The console's sessions and one-time links. Only their hashes are kept."""

from datetime import datetime, timedelta

from perdure.store.database import Session


async def add(session: Session, sha256: bytes, token: bytes, is_link: bool, life: timedelta) -> datetime:
    expires_at: datetime = await session.fetchval(
        """
        WITH expired AS (DELETE FROM sessions WHERE expires_at <= now())
        INSERT INTO sessions VALUES ($1, $2, $3, now() + $4::interval) RETURNING expires_at
        """,
        *(sha256, token, is_link, life),
    )
    return expires_at


async def token_of(session: Session, sha256: bytes) -> bytes | None:
    query = "SELECT token FROM sessions WHERE sha256 = $1 AND NOT is_link AND expires_at > now()"
    token: bytes | None = await session.fetchval(query, sha256)
    return token


async def take(session: Session, sha256: bytes, is_link: bool) -> bytes | None:
    """Use up a link, or end a session. Gives the token that it stood for."""
    query = "DELETE FROM sessions WHERE sha256 = $1 AND is_link = $2 AND expires_at > now() RETURNING token"
    token: bytes | None = await session.fetchval(query, sha256, is_link)
    return token

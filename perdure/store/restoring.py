"""Making a restored database safe to run. Until that is done, a mark in it keeps every process out."""

from datetime import datetime
from pathlib import Path

from perdure.errors import Conflict
from perdure.journal.messages import Pause, Restored
from perdure.store import access, hooks, inbox, locks, schedules
from perdure.store.database import Session
from perdure.store.locks import Lock
from perdure.store.migrate import RESTORING, apply_missing

_SEALED = {"secrets": "sealed", "hooks": "sealed", "notifiers": "sealed_secret", "agent_keys": "sealed"}


async def begin(transaction: Session) -> None:
    await locks.take(transaction, Lock.SCHEMA)
    if await transaction.fetchval("SELECT to_regclass($1)", RESTORING):
        return
    if await transaction.fetchval("SELECT to_regclass('migrations')"):
        raise Conflict(
            "This database is already in use, and nothing was changed. "
            "Restore into a new PERDURE_HOME, or point PERDURE_DATABASE_URL at an empty database."
        )
    await transaction.execute(f"CREATE TABLE {RESTORING} ()")


async def open_up(transaction: Session) -> None:
    """Remove the mark. The rest of this module belongs in the same transaction."""
    await transaction.execute(f"DROP TABLE {RESTORING}")
    await apply_missing(transaction)
    await transaction.execute("UPDATE workers SET seen_at = least(seen_at, now() - interval '1 minute')")
    # Attempts are ordered by Temporal's clock, and this may be another Temporal.
    await transaction.execute("UPDATE jobs SET owner = 0, owed_at = now() WHERE ended_at IS NULL")


async def move(transaction: Session, old_host: str, old_home: Path, host: str, home: Path) -> None:
    """Point the jobs of one host at where their files now are."""

    def moved(column: str) -> str:
        there = f"$4 || substr({column}, length($2) + 1)"
        return f"{column} = CASE WHEN starts_with({column}, $2) THEN {there} ELSE {column} END"

    places = (old_host, f"{old_home}/", host, f"{home}/")
    await transaction.execute(
        f"UPDATE jobs SET host = $3, {moved('workspace')}, {moved('folder')} WHERE host = $1", *places
    )
    await transaction.execute(f"UPDATE remains SET host = $3, {moved('path')} WHERE host = $1", *places)
    await transaction.execute("DELETE FROM workers WHERE host = $1", old_host)


async def warn_jobs(transaction: Session, made_at: datetime, *, pause: bool) -> int:
    """Tell every unfinished job that it may have done more than it remembers. Returns how many there are."""
    told = await inbox.send_to_all(transaction, Restored(by="restore", at=made_at))
    if pause:
        await inbox.send_to_all(transaction, Pause(by="restore"))
        await schedules.pause_all(transaction)
        await hooks.pause_all(transaction)
    await access.audit(transaction, "owner", "restore", "service", made_at=made_at, unfinished=len(told), paused=pause)
    return len(told)


async def anything_sealed(session: Session) -> str | None:
    for table, column in _SEALED.items():
        if await session.fetchval("SELECT to_regclass($1)", table):  # The schema may be older than this program.
            sealed: str | None = await session.fetchval(f"SELECT {column} FROM {table} LIMIT 1")
            if sealed:
                return sealed
    return None


async def drop_secrets(transaction: Session) -> None:
    for table in _SEALED:
        await transaction.execute(f"DELETE FROM {table}")

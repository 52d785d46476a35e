"""Bring the schema up to date, from the numbered files in migrations/."""

from importlib.resources import files

from perdure.errors import Conflict
from perdure.store import locks
from perdure.store.database import Database, Session
from perdure.store.locks import Lock

MIGRATIONS = {
    int(file.name.split("_")[0]): file
    for file in sorted(files(__package__).joinpath("migrations").iterdir(), key=lambda file: file.name)
}
RESTORING = "restoring"
"""A table that is there only while a restore is unfinished."""


async def migrate(url: str) -> None:
    """Safe to call from many processes at once."""
    async with Database.opened(url) as database, database.transaction() as transaction:
        await apply_missing(transaction)


async def apply_missing(transaction: Session) -> None:
    await locks.take(transaction, Lock.SCHEMA)
    for version in await missing(transaction):
        await transaction.execute(
            "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, at timestamptz DEFAULT now())"
        )
        await transaction.execute(MIGRATIONS[version].read_text())
        await transaction.execute("INSERT INTO migrations (version) VALUES ($1)", version)


async def missing(session: Session) -> list[int]:
    """The migrations still to apply. Refuses a database that a newer Perdure has migrated."""
    if await session.fetchval("SELECT to_regclass($1)", RESTORING):
        raise Conflict("A restore of this database is under way, or was cut short. Finish it with `perdure restore`.")
    applied: list[int] = []
    if await session.fetchval("SELECT to_regclass('migrations')"):
        applied = [row["version"] for row in await session.fetch("SELECT version FROM migrations")]
    if unknown := set(applied) - set(MIGRATIONS):
        raise Conflict(
            f"The database's schema is at version {max(unknown)}, newer than this Perdure, which knows up to "
            f"{max(MIGRATIONS)}. Upgrade Perdure; nothing was changed."
        )
    return [version for version in MIGRATIONS if version not in applied]


async def probe(url: str) -> None:
    """Raise with the cause if this Perdure cannot use the database."""
    async with Database.opened(url, patience=5) as database:
        await missing(database)

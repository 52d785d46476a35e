"""Bring the schema up to date, from the numbered files in migrations/."""

from importlib.resources import files

from perdure.errors import Conflict
from perdure.store.database import Database, Session

MIGRATIONS = {
    int(file.name.split("_")[0]): file
    for file in sorted(files(__package__).joinpath("migrations").iterdir(), key=lambda file: file.name)
}


async def migrate(url: str) -> None:
    """Safe to call from many processes at once."""
    database = await Database.open(url, connections=1, patience=None)
    try:
        async with database.transaction() as session:
            await session.execute("SELECT pg_advisory_xact_lock(0, 0)")
            for version in await missing(session):
                await session.execute(
                    "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, at timestamptz DEFAULT now())"
                )
                await session.execute(MIGRATIONS[version].read_text())
                await session.execute("INSERT INTO migrations (version) VALUES ($1)", version)
    finally:
        await database.close()


async def missing(session: Session) -> list[int]:
    """The migrations still to apply. Refuses a database that a newer Perdure has migrated."""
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
    database = await Database.open(url, connections=1, patience=5)
    try:
        await missing(database)
    finally:
        await database.close()

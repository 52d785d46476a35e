"""Collections: memories that an operator shares with several agents, who can only read them."""

from perdure.errors import Invalid, NotFound
from perdure.schema.base import Page
from perdure.schema.memory import Collection, collection_owner
from perdure.store.database import Session
from perdure.store.paging import page


async def put(session: Session, collection: Collection) -> None:
    known = await session.fetch("SELECT name FROM agents WHERE name = ANY($1)", collection.readers)
    if unknown := set(collection.readers) - {row["name"] for row in known}:
        raise Invalid(f"there is no agent {min(unknown)}", "readers")
    query = "INSERT INTO collections VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET readers = excluded.readers"
    await session.execute(query, collection.name, collection.readers)


async def search(session: Session, limit: int, cursor: str | None) -> Page[Collection]:
    query = "SELECT * FROM collections WHERE name > $1 ORDER BY name LIMIT $2"
    return page(await session.fetch(query, cursor or "", limit + 1), limit, "name", lambda row: Collection(**row))


async def delete(transaction: Session, name: str) -> None:
    await require_owner(transaction, collection_owner(name))
    await transaction.execute("DELETE FROM collections WHERE name = $1", name)
    await transaction.execute("DELETE FROM memories WHERE owner = $1", collection_owner(name))


async def require_owner(session: Session, owner: str) -> None:
    name = owner.removeprefix(collection_owner(""))
    what = "agent" if name == owner else "collection"
    if not await session.fetchval(f"SELECT true FROM {what}s WHERE name = $1", name):
        raise NotFound(f"there is no {what} {name}")

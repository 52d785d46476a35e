"""Memories: an agent's own, and those of shared collections, which have the same routes."""

from collections.abc import Callable
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends, Path, Query

from api.parameters import Cursor, Id, Limit, NameCursor
from api.service import Admin, Caller, Operator, Reader
from perdure.errors import Invalid
from perdure.memory.keeping import Keeper
from perdure.schema.base import Name, Page
from perdure.schema.memory import (
    LONGEST_QUESTION,
    MOST_RECALLED,
    Collection,
    Correction,
    Import,
    Imported,
    Kind,
    Memory,
    MemorySpec,
    Sharing,
    collection_owner,
)
from perdure.store import memories, memory_collections
from perdure.text import clean

router = APIRouter(prefix="/v1", tags=["memory"])


@router.put("/collections/{name}")
async def put_collection(caller: Admin, name: Annotated[Name, Path()], sharing: Sharing) -> Collection:
    """Make a collection, or change who reads it."""
    collection = Collection(name=name, readers=sharing.readers)
    async with caller.database.transaction() as transaction:
        await memory_collections.put(transaction, collection)
        await caller.audit(transaction, "collection.put", name, readers=sharing.readers)
    return collection


@router.get("/collections")
async def list_collections(caller: Reader, limit: Limit = 100, cursor: NameCursor = None) -> Page[Collection]:
    return await memory_collections.search(caller.database, limit, cursor)


@router.delete("/collections/{name}", status_code=204)
async def delete_collection(caller: Admin, name: Id) -> None:
    """With all its memories."""
    async with caller.database.transaction() as transaction:
        await memory_collections.delete(transaction, name)
        await caller.audit(transaction, "collection.delete", name)


def _memories_of(holder: str, owner_named: Callable[[str], str]) -> APIRouter:
    routes = APIRouter(prefix=f"/{holder}s/{{name}}/memories")

    async def keeper_for(caller: Reader, name: Id) -> Keeper:
        await memory_collections.require_owner(caller.database, owner_named(name))
        return Keeper(caller.database, owner_named(name), caller.name)

    keeping: Any = Depends(keeper_for)

    @routes.post("", status_code=201, name=f"add_{holder}_memory")
    async def add(caller: Operator, spec: MemorySpec, keeper: Keeper = keeping) -> Memory:
        """Any search that begins after this returns will find it."""
        _require_for(caller, spec.kind)
        memory = await keeper.remember(await caller.service.masked(spec))
        caller.service.memory.catch_up(keeper.owner)
        return memory

    @routes.post("/import", name=f"import_{holder}_memories")
    async def take_in(caller: Operator, batch: Import, keeper: Keeper = keeping) -> Imported:
        """All or none. Those whose ids are already there are skipped."""
        _require_for(caller, *(spec.kind for spec in batch.items))
        added = await keeper.take_in((await caller.service.masked(batch)).items)
        await caller.service.memory.index_terms([keeper.owner])
        caller.service.memory.catch_up(keeper.owner)
        return Imported(added=added, skipped=len(batch.items) - added)

    @routes.get("", name=f"list_{holder}_memories")
    async def find(
        caller: Reader,
        q: Annotated[str, Query(max_length=LONGEST_QUESTION, description="A question, or some words.")] = "",
        kind: Kind | None = None,
        limit: Limit | None = None,
        cursor: Cursor = None,
        keeper: Keeper = keeping,
    ) -> Page[Memory]:
        """With `q`, the best 10, from shared collections too. Without, its own, oldest first and 100 a page."""
        if not q.strip():
            page = await memories.listing(caller.database, keeper.owner, kind, limit or 100, cursor)
            return await caller.service.masked(page)  # Exports read this, and a text may since have become a secret.
        if cursor is not None:
            raise Invalid(f"a search has one page; raise `limit`, up to {MOST_RECALLED}", "cursor")
        most, kinds = min(limit or 10, MOST_RECALLED), [kind] if kind else get_args(Kind)
        return Page(items=await caller.service.memory.search(keeper.owner, clean(q), most, kinds=kinds))

    @routes.get("/{memory}", name=f"get_{holder}_memory")
    async def get(memory: Id, keeper: Keeper = keeping) -> Memory:
        return await memories.get(keeper.database, keeper.owner, memory)

    @routes.post("/{memory}/correct", name=f"correct_{holder}_memory")
    async def correct(caller: Operator, memory: Id, correction: Correction, keeper: Keeper = keeping) -> Memory:
        """What it said before is never recalled again, and stays in `superseded`."""
        _require_for(caller, (await get(memory, keeper)).kind)
        await keeper.correct(memory, await caller.service.masked(correction))
        caller.service.memory.catch_up(keeper.owner)
        return await get(memory, keeper)

    @routes.delete("/{memory}", status_code=204, name=f"forget_{holder}_memory")
    async def forget(caller: Operator, memory: Id, keeper: Keeper = keeping) -> None:
        """For good, with its earlier versions."""
        _require_for(caller, (await get(memory, keeper)).kind)
        await keeper.forget(memory, None)

    return routes


def _require_for(caller: Caller, *kinds: Kind) -> None:
    if "identity" in kinds:
        caller.require("admin", "changing an agent's identity")


router.include_router(_memories_of("agent", str))
router.include_router(_memories_of("collection", collection_owner))

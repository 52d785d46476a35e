"""Memories: an agent's own, and those of shared collections, which have the same routes."""

from typing import Annotated, get_args

from fastapi import APIRouter, Depends, Query, Request

from api.parameters import Cursor, Id, Limit, NameCursor, NewName
from api.service import Admin, Caller, Operator, Reader
from perdure.errors import Invalid
from perdure.memory.keeping import Keeper
from perdure.schema.base import Page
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
async def put_collection(caller: Admin, name: NewName, sharing: Sharing) -> Collection:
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


async def keeper_of(caller: Caller, owner: str) -> Keeper:
    await memory_collections.require_owner(caller.database, owner)
    return Keeper(caller.database, owner, caller.name)


async def _keeper(caller: Reader, name: Id, request: Request) -> Keeper:
    shared = request.url.path.startswith("/v1/collections/")
    return await keeper_of(caller, collection_owner(name) if shared else name)


Kept = Annotated[Keeper, Depends(_keeper)]


async def add(caller: Operator, keeper: Kept, spec: MemorySpec) -> Memory:
    """Any search that begins after this returns will find it."""
    _require_for(caller, spec.kind)
    memory = await keeper.remember(await caller.service.masked(spec))
    caller.service.memory.catch_up(keeper.owner)
    return memory


async def take_in(caller: Operator, keeper: Kept, batch: Import) -> Imported:
    """All or none. Those whose ids are already there are skipped."""
    _require_for(caller, *(spec.kind for spec in batch.items))
    added = await keeper.take_in((await caller.service.masked(batch)).items)
    await caller.service.memory.index_terms([keeper.owner])
    caller.service.memory.catch_up(keeper.owner)
    return Imported(added=added, skipped=len(batch.items) - added)


async def find(
    caller: Reader,
    keeper: Kept,
    q: Annotated[str, Query(max_length=LONGEST_QUESTION, description="A question, or some words.")] = "",
    kind: Kind | None = None,
    limit: Limit | None = None,
    cursor: Cursor = None,
) -> Page[Memory]:
    """With `q`, the best 10, from shared collections too. Without, its own, oldest first and 100 a page."""
    if not q.strip():
        page = await memories.listing(caller.database, keeper.owner, kind, limit or 100, cursor)
        return await caller.service.masked(page)  # Exports read this, and a text may since have become a secret.
    if cursor is not None:
        raise Invalid(f"a search has one page; raise `limit`, up to {MOST_RECALLED}", "cursor")
    most, kinds = min(limit or 10, MOST_RECALLED), [kind] if kind else get_args(Kind)
    return Page(items=await caller.service.memory.search(keeper.owner, clean(q), most, kinds=kinds))


async def get(keeper: Kept, memory: Id) -> Memory:
    return await memories.get(keeper.database, keeper.owner, memory)


async def correct(caller: Operator, keeper: Kept, memory: Id, correction: Correction) -> Memory:
    """What it said before is never recalled again, and stays in `superseded`."""
    _require_for(caller, (await get(keeper, memory)).kind)
    await keeper.correct(memory, await caller.service.masked(correction))
    caller.service.memory.catch_up(keeper.owner)
    return await get(keeper, memory)


async def forget(caller: Operator, keeper: Kept, memory: Id) -> None:
    """For good, with its earlier versions."""
    _require_for(caller, (await get(keeper, memory)).kind)
    await keeper.forget(memory, None)


def _require_for(caller: Caller, *kinds: Kind) -> None:
    if "identity" in kinds:
        caller.require("admin", "changing an agent's identity")


for holder in ("agent", "collection"):
    path = f"/{holder}s/{{name}}/memories"
    router.post(path, status_code=201, name=f"add_{holder}_memory")(add)
    router.post(path + "/import", name=f"import_{holder}_memories")(take_in)
    router.get(path, name=f"list_{holder}_memories")(find)
    router.get(path + "/{memory}", name=f"get_{holder}_memory")(get)
    router.post(path + "/{memory}/correct", name=f"correct_{holder}_memory")(correct)
    router.delete(path + "/{memory}", status_code=204, name=f"forget_{holder}_memory")(forget)

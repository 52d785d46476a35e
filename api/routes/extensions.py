"""The extensions that each process has loaded."""

import asyncio
import time

from fastapi import APIRouter

from api.service import Admin, Caller, Reader
from perdure.schema.base import Page
from perdure.schema.extensions import ProcessExtensions
from perdure.store import extensions

RELOAD_SECONDS = 30

router = APIRouter(prefix="/v1/extensions", tags=["extensions"])


@router.get("")
async def list_extensions(caller: Reader) -> Page[ProcessExtensions]:
    """Those of this API, and of each live worker."""
    return await _everywhere(caller)


@router.post("/reload")
async def reload_extensions(caller: Admin) -> Page[ProcessExtensions]:
    """Every process imports its extensions afresh. Answers when all live workers have, or after 30 s."""
    async with caller.database.transaction() as transaction:
        await extensions.ask_reload(transaction)
        await caller.audit(transaction, "extension.reload", "service")
    await caller.service.extensions.catch_up()
    deadline = time.monotonic() + RELOAD_SECONDS
    while True:
        found = await _everywhere(caller)
        if all(process.current for process in found.items) or time.monotonic() > deadline:
            return found
        await asyncio.sleep(0.1)


async def _everywhere(caller: Caller) -> Page[ProcessExtensions]:
    own = ProcessExtensions(process="api", current=True, extensions=caller.service.extensions.reports)
    return Page(items=[own, *await extensions.of_workers(caller.database)])

"""A job's journal, by the page or as a stream. Entries go out as they were stored, with their hash added."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Response
from pydantic_core import to_json
from sse_starlette import EventSourceResponse

from api.parameters import Id, Limit
from api.service import Reader, Service
from perdure.errors import NotFound, Unavailable
from perdure.journal.chain import Link
from perdure.journal.entries import Entry
from perdure.schema.base import Page
from perdure.store import jobs, journal

BATCH = 500
GATHER_SECONDS = 0.05
"""However fast a job runs, a viewer costs at most one read in this time."""
_LINE_BREAKS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}
"""Not line breaks in JSON or in an event stream, but many readers take them for such."""

router = APIRouter(prefix="/v1/jobs/{job}", tags=["journal"])


def _json(link: Link) -> str:
    return f'{link.body[:-1]},"hash":"{link.hash.hex()}"}}'


@router.get("/journal", response_model=Page[Entry])
async def read_journal(
    caller: Reader, job: Id, limit: Limit = 1000, cursor: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Response:
    """Oldest first; `cursor` is the last `seq` that you have."""
    length, _ = await jobs.length(caller.database, job)
    links = await journal.read(caller.database, job, cursor, limit)
    following = to_json(str(links[-1].seq) if links and links[-1].seq < length else None).decode()
    return Response(f'{{"items":[{",".join(map(_json, links))}],"next":{following}}}', media_type="application/json")


@router.get("/events", response_class=EventSourceResponse)
async def follow_journal(
    caller: Reader, job: Id, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0
) -> EventSourceResponse:
    """Server-sent events: `id` is an entry's `seq`, `event` its kind and `data` the entry. Ends with the job."""
    await jobs.length(caller.database, job)
    return EventSourceResponse(_events(caller.service, job, last_event_id), ping=15, send_timeout=60)


async def _events(service: Service, job: str, after: int) -> AsyncIterator[bytes]:
    watched_at = float("-inf")
    # On an outage the stream just ends, and the viewer comes back with Last-Event-ID.
    with service.changes.of(job) as changed, suppress(Unavailable, NotFound):
        while not service.stop.is_set():
            changed.clear()
            if time.monotonic() - watched_at > 30:
                watched_at = time.monotonic()
                await jobs.watch(service.database, job)
            length, final = await jobs.length(service.database, job)
            while after < length and (links := await journal.read(service.database, job, after, BATCH)):
                after = links[-1].seq
                events = "".join(f"id: {link.seq}\nevent: {link.kind}\ndata: {_json(link)}\n\n" for link in links)
                yield (events if events.isascii() else events.translate(_LINE_BREAKS)).encode()
            if final:
                return
            await asyncio.sleep(GATHER_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), 5)


@router.get("/blobs/{sha256}", response_class=Response)
async def read_blob(caller: Reader, job: Id, sha256: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]) -> Response:
    """The bytes of an image that an entry names."""
    data = await journal.blob(caller.database, job, sha256)
    return Response(data, media_type="application/octet-stream", headers={"X-Content-Type-Options": "nosniff"})

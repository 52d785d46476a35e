"""A job's journal, by the page or as a stream. Entries go out as they were stored, with their hash added."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from pydantic_core import to_json
from sse_starlette import EventSourceResponse

from api.feeds import event
from api.parameters import Id, Limit, Sha256
from api.service import Reader
from perdure.errors import NotFound
from perdure.journal.chain import Link
from perdure.journal.entries import Entry
from perdure.schema.base import Page
from perdure.store import jobs, journal

BATCH = 500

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


@router.get("/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def follow_journal(
    caller: Reader, job: Id, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0, deltas: bool = False
) -> EventSourceResponse:
    """Server-sent events: `id` is an entry's `seq`, `event` its kind and `data` the entry. Ends with the job.

    With `deltas`, the model's words also come as it writes them, as `delta` events with no `id`.
    """
    await jobs.length(caller.database, job)

    async def entries(after: int, length: int) -> tuple[int, bytes]:
        if not (links := await journal.read(caller.database, job, after, min(BATCH, length - after))):
            raise NotFound(f"job {job} was deleted")
        return links[-1].seq, b"".join(event(link.kind, _json(link), link.seq) for link in links)

    events = caller.service.feeds.follow(job, last_event_id, entries, "entries", deltas)
    return EventSourceResponse(events, ping=15, send_timeout=60)


@router.get("/blobs/{sha256}", response_class=Response)
async def read_blob(caller: Reader, job: Id, sha256: Sha256) -> Response:
    """The bytes of an image that an entry names."""
    data = await journal.blob(caller.database, job, sha256)
    return Response(data, media_type="application/octet-stream", headers={"X-Content-Type-Options": "nosniff"})

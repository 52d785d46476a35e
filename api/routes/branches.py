"""Time travel: forks, rewinds, comparisons and merges."""

import os
from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from api.actions import branches as actions
from api.actions.jobs import send
from api.parameters import Id, IdempotencyKey
from api.service import Caller, Operator, Reader
from perdure.branches import comparing, integrity
from perdure.errors import Invalid
from perdure.journal import messages as m
from perdure.schema.base import Page
from perdure.schema.branches import (
    Branch,
    Comparison,
    ForkSpec,
    Integrity,
    Merge,
    MergeSpec,
    Note,
    NoteSpec,
    RewindSpec,
)
from perdure.schema.jobs import Job, Rejection, Steering
from perdure.store import branches, jobs
from perdure.text import counted

PointName = Annotated[
    str | None, Query(pattern=r"^[\w.-]{1,100}(@[\w.-]{1,64})?$", description="`JOB`, `JOB@CYCLE` or `JOB@LABEL`.")
]
_DOWNLOAD = {"X-Content-Type-Options": "nosniff", "Content-Disposition": "attachment"}

router = APIRouter(prefix="/v1/jobs/{job}", tags=["branches"])


@router.post("/fork", status_code=201)
async def fork_job(
    caller: Operator, job: Id, spec: ForkSpec = ForkSpec(), idempotency_key: IdempotencyKey = None
) -> Job:
    """A new job, with the conversation, plan, tools and files as they were after a cycle. Nothing is replayed."""
    return await jobs.get(caller.database, await actions.fork(caller, job, spec, idempotency_key))


@router.post("/rewind")
async def rewind_job(caller: Operator, job: Id, spec: RewindSpec) -> Job:
    """Take a paused or blocked job back, with its files. It stays paused; `rewinds` says what was not undone."""
    return await actions.rewind(caller, job, spec.cycle)


@router.post("/inject")
async def inject_observation(caller: Operator, job: Id, observation: Steering) -> Job:
    """The model reads it before its next decision, as information. Unlike a steer, it does not bind."""
    return await send(caller, job, m.Inject(by=caller.name, text=observation.text))


@router.post("/reject")
async def reject_decision(caller: Operator, job: Id, rejection: Rejection = Rejection()) -> Job:
    """None of a paused job's `pending` calls will run. The model reads the reason."""
    return await actions.reject(caller, job, rejection.reason)


@router.get("/diff")
async def compare_points(caller: Reader, job: Id, before: PointName = None, after: PointName = None) -> Comparison:
    """Decisions, items, spend and files. By default, from where the job began or was forked to where it is now."""
    await caller.service.vault.refresh(caller.database)
    points = await actions.ends(caller, job, before, after)
    return await comparing.compare(caller.database, *points, caller.service.vault.mask)


@router.get("/patch", response_class=Response)
async def export_patch(caller: Reader, job: Id, before: PointName = None, after: PointName = None) -> Response:
    """The same change of files, whole, for `git apply`."""
    patch = await comparing.diff(caller.database, *await actions.ends(caller, job, before, after), "--binary")
    return Response(await actions.unless_secret(caller, patch), media_type="text/x-diff", headers=_DOWNLOAD)


@router.get("/files/{path:path}", response_class=Response)
async def download_file(request: Request, caller: Operator, job: Id, path: str) -> StreamingResponse:
    """A file of the job's workspace, as it is now."""
    # `path` was decoded as UTF-8, which a file's name need not be.
    return await file_response(caller, job, unquote_to_bytes(request.scope["raw_path"]).split(b"/", 5)[5])


async def file_response(caller: Caller, job: str, path: bytes) -> StreamingResponse:
    chunks = await actions.open_file(caller, job, os.fsdecode(path))
    return StreamingResponse(chunks, media_type="application/octet-stream", headers=_DOWNLOAD)


@router.post("/merge")
async def merge_job(caller: Operator, job: Id, spec: MergeSpec = MergeSpec()) -> Merge:
    """Merge a fork's files back, three-way. With any conflict, nothing is written."""
    return await actions.merge(caller, job, spec.into)


@router.get("/tree")
async def list_branches(caller: Reader, job: Id) -> Page[Branch]:
    """The job, those that it descends from and all their forks, oldest first."""
    return Page(items=await actions.tree(caller, job))


@router.post("/notes", status_code=201)
async def add_note(caller: Operator, job: Id, note: NoteSpec) -> Note:
    """Label a cycle, or write something about it. The model never sees either."""
    note, cycles = await caller.service.masked(note), (await jobs.get(caller.database, job)).cycles
    if not (note.label or note.text):
        raise Invalid("give a label, a text or both")
    if (note.cycle or 0) > cycles:
        raise Invalid(f"job {job} has run {counted(cycles, 'cycle')}", "cycle")
    cycle = cycles if note.cycle is None else note.cycle
    return await branches.add_note(caller.database, job, cycle, note.label, note.text, caller.name)


@router.get("/integrity")
async def verify_job(caller: Reader, job: Id) -> Integrity:
    """Check the job's hash chain, its blobs and, if they are on this API's host, its snapshots."""
    return await integrity.examine(caller.database, job, caller.service.host)

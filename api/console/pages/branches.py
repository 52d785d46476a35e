"""A job's files, and its other histories."""

import secrets
from typing import Annotated
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, Query, Request, Response

from api.actions import branches as actions
from api.console import lanes
from api.console.forms import Fields
from api.console.pages.jobs import surroundings
from api.console.rendering import page, see
from api.parameters import Id
from api.routes import branches as api
from api.routes.jobs import get_job
from api.service import Caller, Operator, Reader
from perdure.branches import comparing
from perdure.branches.points import Point
from perdure.errors import Conflict
from perdure.schema.base import validated
from perdure.schema.branches import FileChange, ForkSpec, RewindSpec
from perdure.store import overview

MOVES = 40
KIN = 200
DIFF_CHARACTERS = 300_000
"""On one page. Files past it are only named."""

router = APIRouter(prefix="/jobs/{job}")


async def _changes(caller: Caller, before: Point, after: Point) -> tuple[list[FileChange], int]:
    await caller.service.vault.refresh(caller.database)
    files, more = await comparing.changed_files(caller.database, before, after, caller.service.vault.mask)
    room, shown = DIFF_CHARACTERS, []
    for file in files:
        room -= len(file.diff)
        shown.append(file if room >= 0 else file.model_copy(update={"diff": ""}))
    return shown, more


@router.get("/files")
async def files(request: Request, caller: Reader, job: Id) -> Response:
    around = await surroundings(caller, job)
    try:
        changed, more = await _changes(caller, *await actions.ends(caller, job, None, None))
    except Conflict as error:
        return page(request, "job_files", trouble=str(error), **around)
    return page(request, "job_files", trouble=None, files=changed, more=more, **around)


@router.get("/download")
async def download(
    request: Request, caller: Operator, job: Id, path: Annotated[str, Query(pattern=r"^[^\x00]+$")]
) -> Response:
    exact = dict(parse_qsl(request.url.query, encoding="latin-1"))["path"].encode("latin-1")  # It need not be UTF-8.
    response = await api.file_response(caller, job, exact)
    name = quote(path.rpartition("/")[2], safe="")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{name}"
    return response


@router.get("/changes.patch")
async def patch(caller: Reader, job: Id) -> Response:
    return await api.export_patch(caller, job)


@router.get("/branches")
async def tree(request: Request, caller: Reader, job: Id) -> Response:
    around, branches = await surroundings(caller, job), await actions.tree(caller, job)
    kin = await overview.descendants(caller.database, job, KIN)
    pictures = {"forks": lanes.of_forks(branches), "lineage": lanes.of_children([around["job"], *kin])}
    return page(request, "job_branches", **pictures, **around)


@router.get("/compare")
async def compare(
    request: Request, caller: Reader, job: Id, other: Annotated[str, Query(pattern=r"^\w{1,100}$")]
) -> Response:
    """Both as they now stand, which their rows say without a fold of either journal."""
    points = await actions.ends(caller, job, other, job)
    shared = await comparing.parting(caller.database, *points)
    parted = shared.link.seq if shared else 0
    sides = [
        (await get_job(caller, point.job), await comparing.moves(caller.database, point, parted, MOVES))
        for point in points
    ]
    changed, more = await _changes(caller, *points)
    return page(request, "job_compare", job=sides[1][0], sides=sides, shared=shared, files=changed, more=more)


@router.get("/fork")
async def fork_form(request: Request, caller: Operator, job: Id, cycle: int | None = None) -> Response:
    return page(request, "job_fork", job=await get_job(caller, job), cycle=cycle, key=secrets.token_hex(16))


@router.post("/fork")
async def fork(caller: Operator, job: Id, form: Fields) -> Response:
    spec = validated(ForkSpec, form.given("cycle", "steer", "model", "paused"))
    return see(f"/jobs/{await actions.fork(caller, job, spec, form.key)}")


@router.post("/rewind")
async def rewind(caller: Operator, job: Id, form: Fields) -> Response:
    await api.rewind_job(caller, job, validated(RewindSpec, form.given("cycle")))
    return see(f"/jobs/{job}")


@router.post("/merge")
async def merge(caller: Operator, job: Id) -> Response:
    merged = await api.merge_job(caller, job)
    if merged.conflicts:
        raise Conflict(f"nothing was merged, since both sides changed {', '.join(merged.conflicts[:20])}")
    return see(f"/jobs/{merged.into}/files")

"""Submitting, reading and directing jobs."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import ValidationError

from activities.drafts import validate_checks
from api.actions.jobs import attached, send, submit, wait_for
from api.parameters import Cursor, Id, IdempotencyKey, IdFilter, Limit
from api.service import Admin, Operator, Reader
from perdure.errors import Conflict, Invalid
from perdure.journal import messages as m
from perdure.models.registry import validate_name
from perdure.schema.base import Page, explain
from perdure.schema.jobs import MAX_ITEMS, BudgetChange, ItemSpec, Job, JobSpec, Status, Steering, Stepping
from perdure.schema.models import ModelChange
from perdure.store import deletion, hooks, inbox, jobs, schedules

router = APIRouter(prefix="/v1", tags=["jobs"])


@router.post("/jobs", status_code=201)
async def submit_job(
    caller: Operator, spec: JobSpec, response: Response, idempotency_key: IdempotencyKey = None
) -> Job:
    """The same `Idempotency-Key` with the same body gives the same job; with another body, 409."""
    job = await submit(caller, spec, idempotency_key)
    response.headers["Location"] = f"/v1/jobs/{job}"
    return await jobs.get(caller.database, job)


@router.post("/jobs/with-files", status_code=201)
async def submit_job_with_files(
    caller: Operator,
    job: Annotated[str, Form(description="The JSON that `POST /v1/jobs` takes.")],
    files: list[UploadFile],
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """The files are in the workspace before the first cycle, and the model is told their names."""
    try:
        spec = JobSpec.model_validate_json(job)
    except ValidationError as error:
        field, cause = explain(error.errors()[0]["loc"], error.errors()[0])
        raise Invalid(cause, field or "job") from None
    submitted = await submit(caller, spec, idempotency_key, await attached(files))
    return await jobs.get(caller.database, submitted)


@router.get("/jobs")
async def list_jobs(
    caller: Reader,
    agent: IdFilter = None,
    status: Status | None = None,
    holding: Annotated[str | None, Query(pattern=r"^/[^\x00]*$", max_length=4096)] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Job]:
    """Newest first. `holding` gives only the job that a new one in that folder would wait for."""
    if holding:
        holder = await jobs.holder(caller.database, caller.service.host, Path(holding))
        return Page(items=[await jobs.get(caller.database, holder)] if holder else [])
    return await jobs.search(caller.database, agent, status, limit, cursor)


@router.get("/jobs/{job}")
async def get_job(caller: Reader, job: Id, wait: Annotated[float, Query(ge=0, le=3600)] = 0) -> Job:
    """With `wait`, answers once the job is paused, blocked or ended, or that many seconds have passed."""
    return await wait_for(caller, job, wait)


@router.delete("/jobs/{job}", status_code=204)
async def delete_job(caller: Admin, job: Id) -> None:
    """Only one that has ended. Its journal goes, and its workspace if Perdure made that."""
    async with caller.database.transaction() as transaction:
        await deletion.delete_job(transaction, job)
        await caller.audit(transaction, "job.delete", job)


@router.post("/jobs/{job}/pause")
async def pause_job(caller: Operator, job: Id) -> Job:
    """Takes hold before the next tool or model call starts."""
    return await send(caller, job, m.Pause(by=caller.name))


@router.post("/jobs/{job}/resume")
async def resume_job(caller: Operator, job: Id) -> Job:
    """Also has a blocked job try again."""
    return await send(caller, job, m.Resume(by=caller.name))


@router.post("/jobs/{job}/step")
async def step_job(caller: Operator, job: Id, stepping: Stepping = Stepping()) -> Job:
    """Run one cycle, then pause."""
    return await send(caller, job, m.Step(by=caller.name, decide=stepping.decide))


@router.post("/jobs/{job}/cancel")
async def cancel_job(caller: Operator, job: Id) -> Job:
    """Kills everything that the job started."""
    try:
        return await send(caller, job, m.Cancel(by=caller.name))
    except Conflict:
        if (found := await jobs.get(caller.database, job)).status == "cancelled":
            return found
        raise


@router.post("/jobs/{job}/steer")
async def steer_job(caller: Operator, job: Id, steering: Steering) -> Job:
    """The model reads it before its next decision, and it binds for the rest of the job."""
    return await send(caller, job, m.Steer(by=caller.name, text=steering.text))


@router.post("/jobs/{job}/budget")
async def change_budget(caller: Operator, job: Id, change: BudgetChange) -> Job:
    """A job that was out of budget goes on."""
    if not (parts := change.model_dump(exclude_none=True)):
        raise Invalid("give at least one of cycles, usd, tokens and seconds")
    return await send(caller, job, m.Rebudget(by=caller.name, budget=parts))


@router.post("/jobs/{job}/model")
async def change_model(caller: Operator, job: Id, change: ModelChange) -> Job:
    """From its next decision. The conversation and the work are kept."""
    validate_name(change.model)
    return await send(caller, job, m.Remodel(by=caller.name, model=change.model))


@router.post("/jobs/{job}/items")
async def add_item(caller: Operator, job: Id, item: ItemSpec) -> Job:
    validate_checks(item.checks)
    if await inbox.count(caller.database, job, "item") >= MAX_ITEMS:
        raise Conflict(f"{MAX_ITEMS} items have already been added to job {job}")
    return await send(caller, job, m.AddItem(by=caller.name, item=item))


@router.post("/jobs/{job}/compact")
async def compact_job(caller: Operator, job: Id) -> Job:
    """Summarise the conversation before the next decision."""
    return await send(caller, job, m.Compact(by=caller.name))


@router.post("/stop-all")
async def stop_all(caller: Operator) -> Page[str]:
    """Pause every unfinished job, and every schedule and hook that would start another. Gives the jobs' ids."""
    async with caller.database.transaction() as transaction:
        await schedules.pause_all(transaction)
        await hooks.pause_all(transaction)
        paused = await inbox.send_to_active(transaction, m.Pause(by=caller.name))
        await caller.audit(transaction, "stop-all", "service", jobs=len(paused))
    caller.service.wake_soon(paused)
    return Page(items=paused)


@router.post("/keys/changed")
async def keys_changed(caller: Operator) -> Page[str]:
    """Have the jobs that are blocked on a model key or quota try again. Gives their ids."""
    woken = await inbox.announce_new_key(caller.database, caller.name)
    caller.service.wake_soon(woken)
    return Page(items=woken)

"""Jobs: listed, begun, watched and directed."""

import asyncio
import random
import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic_core import to_json
from sse_starlette import EventSourceResponse

from api.actions.jobs import attached, submit
from api.console import sessions, timeline
from api.console.forms import Fields
from api.console.rendering import back, page, render, see
from api.feeds import event
from api.parameters import Cursor, Id, Sha256
from api.routes import jobs as api
from api.routes.agents import list_agents
from api.routes.approvals import list_approvals
from api.routes.branches import reject_decision
from api.service import Caller, Operator, Reader
from perdure.attachments import MOST_BYTES
from perdure.errors import NotFound, PerdureError
from perdure.journal.entries import ENTRY
from perdure.schema.base import validated
from perdure.schema.jobs import BudgetChange, JobSpec, Rejection, Status, Steering
from perdure.store import branches, jobs, journal
from perdure.text import clean
from perdure.workspace.images import SIGNATURE

PAGE = 50
RECHECK_SECONDS = 5
"""For how long after its session has ended an open page may still be sent news."""
_IMAGE_TYPES = {b"\x89": "png", b"\xff": "jpeg", b"G": "gif", b"R": "webp"}

Seq = Annotated[int, Query(ge=0, lt=2**31 - 1)]

router = APIRouter(prefix="/jobs")


async def agent_names(caller: Caller) -> list[str]:
    return [agent.name for agent in (await list_agents(caller, limit=500)).items]


async def surroundings(caller: Caller, job: str) -> dict[str, Any]:
    """What every page of a job shows around its own part."""
    settings, found = caller.service.settings, await api.get_job(caller, job)
    ui = settings.temporal_ui_url
    return {
        "job": found,
        "asks": [] if found.ended_at else (await list_approvals(caller, job, limit=10)).items,
        "is_team": bool(found.children and (await branches.spec(caller.database, job)).team),
        "workflow": ui and f"{ui.rstrip('/')}/namespaces/{settings.temporal_namespace}/workflows/{found.workflow_id}",
    }


@router.get("")
async def list_jobs(
    request: Request, caller: Reader, agent: str = "", status: Literal[Status, ""] = "", cursor: Cursor = None
) -> Response:
    found = await api.list_jobs(caller, clean(agent) or None, status or None, limit=PAGE, cursor=cursor)
    return page(request, "jobs", jobs=found, agents=await agent_names(caller), agent=agent, status=status)


@router.get("/new")
async def new_job(request: Request, caller: Operator, agent: str = "default") -> Response:
    agents, key = await agent_names(caller), secrets.token_hex(16)
    return page(request, "job_new", agents=agents, agent=agent, key=key, most=MOST_BYTES)


@router.post("")
async def start(caller: Operator, form: Fields) -> Response:
    spec, files = validated(JobSpec, form.job()), await attached(form.uploads("files"))
    return see(f"/jobs/{await submit(caller, spec, form.key, files)}")


@router.get("/{job}")
async def show(request: Request, caller: Reader, job: Id, before: Seq = 0, cycle: Seq = 0) -> Response:
    """The latest cycles, live; or those before an entry, or up to a cycle."""
    around = await surroundings(caller, job)
    if cycle and (closing := await branches.closing(caller.database, job, cycle)):
        before = closing.seq + 1
    end = around["job"].entries + 1
    cycles = await timeline.read(caller.database, job, min(before or end, end))
    return page(request, "job", cycles=cycles, latest=not before, **around)


@router.get("/{job}/live")
async def follow(
    request: Request, caller: Reader, job: Id, after: Seq = 0, last_event_id: Annotated[int, Header(lt=2**31)] = 0
) -> Response:
    """The parts of the page that have changed, rendered once for all viewers of one scope."""
    after = max(after, last_event_id)
    length, final = await jobs.length(caller.database, job)
    if final and after >= length:
        return Response(status_code=204)  # The browser asks no more.

    async def parts(after: int, length: int) -> tuple[int, bytes]:
        cycles = await timeline.read(caller.database, job, length + 1, after)
        html = render("job_news", caller, cycles=cycles, **await surroundings(caller, job))
        return length, event("parts", to_json(html).decode(), length)

    async def events() -> AsyncIterator[bytes]:
        yield b"retry: 1000\n\n"
        session = asyncio.create_task(_until_signed_out(request))
        try:
            async with aclosing(caller.service.feeds.follow(job, after, parts, caller.scope, True)) as feed:
                async for news in feed:
                    if session.done():
                        return
                    yield news
        finally:
            session.cancel()

    return EventSourceResponse(events(), ping=15, send_timeout=60)


async def _until_signed_out(request: Request) -> None:
    """Beside the stream and at uneven times, so that no news waits behind a crowd's queries."""
    with suppress(PerdureError):
        while True:
            await asyncio.sleep(RECHECK_SECONDS * random.uniform(0.5, 0.9))
            await sessions.signed_in(request)


@router.get("/{job}/entries")
async def phases(request: Request, caller: Reader, job: Id, first: Seq, last: Seq) -> Response:
    """Every entry of one cycle, as it was stored."""
    links = await journal.read(caller.database, job, first - 1, max(min(last - first + 1, timeline.ENTRIES), 0))
    entries = [ENTRY.validate_json(link.body) for link in links]
    return page(request, "job_entries", entries=entries, **await surroundings(caller, job))


@router.get("/{job}/images/{sha256}")
async def image(caller: Reader, job: Id, sha256: Sha256) -> Response:
    """Only bitmaps, which cannot hold a script."""
    data = await journal.blob(caller.database, job, sha256)
    if not SIGNATURE.match(data):
        raise NotFound("that is not an image")
    return Response(data, 200, {"Cache-Control": "private, max-age=3600"}, f"image/{_IMAGE_TYPES[data[:1]]}")


@router.post("/{job}/order")
async def order(
    request: Request, caller: Operator, job: Id, to: Literal["pause", "resume", "step", "cancel"]
) -> Response:
    orders = {"pause": api.pause_job, "resume": api.resume_job, "cancel": api.cancel_job}
    await (api.step_job(caller, job) if to == "step" else orders[to](caller, job))
    return back(request)


@router.post("/{job}/steer")
async def steer(request: Request, caller: Operator, job: Id, form: Fields) -> Response:
    await api.steer_job(caller, job, validated(Steering, {"text": form.text("text") or ""}))
    return back(request)


@router.post("/{job}/budget")
async def rebudget(request: Request, caller: Operator, job: Id, form: Fields) -> Response:
    await api.change_budget(caller, job, validated(BudgetChange, form.given(*BudgetChange.model_fields)))
    return back(request)


@router.post("/{job}/reject")
async def reject(request: Request, caller: Operator, job: Id, form: Fields) -> Response:
    await reject_decision(caller, job, validated(Rejection, form.given("reason")))
    return back(request)

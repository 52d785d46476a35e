"""Schedules, with their coming times and what came of those past; and the hooks that also start jobs."""

from typing import Any, Literal
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Request, Response

from api.console.forms import Fields, Form
from api.console.pages.jobs import agent_names
from api.console.rendering import back, page, see
from api.parameters import Cursor, Id, NameCursor
from api.routes import schedules as api
from api.routes import webhooks
from api.service import Operator, Reader
from perdure.schema.base import validated
from perdure.schema.schedules import ScheduleSpec

router = APIRouter(prefix="/schedules")


def _timing(form: Form) -> dict[str, Any]:
    when = ("cron", "every_seconds")
    return dict.fromkeys(when) | form.given(*when, "timezone", "overlap", "catch_up")


@router.get("")
async def list_schedules(request: Request, caller: Reader, cursor: NameCursor = None) -> Response:
    schedules, hooks = await api.list_schedules(caller, 50, cursor), await webhooks.list_hooks(caller)
    return page(request, "schedules", schedules=schedules, hooks=hooks.items)


@router.get("/_new")
async def new_schedule(request: Request, caller: Operator) -> Response:
    return page(request, "schedule_new", agents=await agent_names(caller))


@router.post("")
async def create(caller: Operator, form: Fields) -> Response:
    name = await form.new_name(lambda name: api.get_schedule(caller, name))
    await api.put_schedule(caller, name, validated(ScheduleSpec, _timing(form) | {"job": form.job()}))
    return see(f"/schedules/{name}")


@router.get("/{name}")
async def show(request: Request, caller: Reader, name: Id, cursor: Cursor = None) -> Response:
    schedule = await api.get_schedule(caller, name)
    coming = (await api.preview_schedule(caller, name)).items if schedule.state == "active" else []
    history = await api.read_schedule_history(caller, name, 25, cursor)
    return page(
        request, "schedule", schedule=schedule, coming=coming, history=history, zone=ZoneInfo(schedule.timezone)
    )


@router.post("/{name}")
async def change(request: Request, caller: Operator, name: Id, form: Fields) -> Response:
    kept = (await api.get_schedule(caller, name)).model_dump(include=set(ScheduleSpec.model_fields))
    kept["job"]["goal"] = form.text("goal") or ""
    await api.put_schedule(caller, name, validated(ScheduleSpec, kept | _timing(form)))
    return back(request)


@router.post("/{name}/order")
async def order(request: Request, caller: Operator, name: Id, to: Literal["run", "pause", "resume"]) -> Response:
    await {"run": api.run_schedule, "pause": api.pause_schedule, "resume": api.resume_schedule}[to](caller, name)
    return back(request)


@router.post("/{name}/delete")
async def delete(caller: Operator, name: Id) -> Response:
    await api.delete_schedule(caller, name)
    return see("/schedules")


@router.post("/hooks/{name}/order")
async def order_hook(request: Request, caller: Operator, name: Id, to: Literal["pause", "resume"]) -> Response:
    await (webhooks.pause_hook if to == "pause" else webhooks.resume_hook)(caller, name)
    return back(request)

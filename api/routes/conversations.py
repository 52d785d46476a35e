"""Talking to a job that is a conversation."""

from fastapi import APIRouter

from api.actions import conversations as actions
from api.actions.jobs import send
from api.parameters import Id
from api.service import Operator
from perdure.journal import messages as m
from perdure.schema.conversations import Aiming, Saying
from perdure.schema.jobs import Job

router = APIRouter(prefix="/v1/jobs/{job}", tags=["conversations"])


@router.post("/say")
async def say(caller: Operator, job: Id, saying: Saying) -> Job:
    """Begins a turn, or reaches the model before its next decision in the turn under way."""
    return await send(caller, job, await actions.said(caller, job, saying))


@router.post("/goal")
async def set_goal(caller: Operator, job: Id, aiming: Aiming) -> Job:
    """No turn ends until the checks pass, unless it is interrupted."""
    return await send(caller, job, await actions.aimed(caller, job, aiming))


@router.post("/interrupt")
async def interrupt(caller: Operator, job: Id) -> Job:
    """Stops the model call, command or check under way, and ends the turn."""
    await actions.conversation(caller, job)
    return await send(caller, job, m.Interrupt(by=caller.name))


@router.post("/end")
async def end(caller: Operator, job: Id) -> Job:
    """The job is done, and its folder free."""
    await actions.conversation(caller, job)
    return await send(caller, job, m.End(by=caller.name))

"""Runs as the lab sees them: a replay of the convoy, a visit's report, and any job as a training set."""

import asyncio
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Path

from api.parameters import Id
from api.service import Reader
from perdure.errors import NotFound
from perdure.journal.entries import ENTRY, Entry, Start
from perdure.journal.examples import examples
from perdure.schema.base import Page
from perdure.schema.convoy import Replay
from perdure.schema.examples import Example
from perdure.schema.visits import VisitReport
from perdure.store import jobs, journal

router = APIRouter(prefix="/v1", tags=["lab"])


@router.get("/lab/convoy/{arm}/{seed}")
async def replay_convoy(caller: Reader, arm: Id, seed: Annotated[int, Path(ge=0, lt=2**63)]) -> Replay:
    """One run, tick by tick. A seed always gives the same."""
    from perdure.lab.convoy.arms import ARMS

    if arm not in ARMS:
        raise NotFound(f"there is no arm {arm}; there are {', '.join(ARMS)}")
    return await asyncio.to_thread(_replayed, arm, seed)


@lru_cache(maxsize=16)
def _replayed(arm: str, seed: int) -> Replay:
    from perdure.lab.convoy.runs import Outing, replay

    return asyncio.run(replay(Outing(arm, seed)))


@router.get("/jobs/{job}/examples")
async def export_examples(caller: Reader, job: Id) -> Page[Example]:
    """The job as a training set: each cycle, with its calls' verdicts."""
    entries = await _journal(caller, job)
    return Page(items=await asyncio.to_thread(lambda: list(examples(job, entries))))


@router.get("/jobs/{job}/visit")
async def report_visit(caller: Reader, job: Id) -> VisitReport:
    """What has come of a job in a web world so far."""
    from perdure.lab.web.scoring import report

    entries = await _journal(caller, job)
    if not (entries and isinstance(entries[0], Start) and entries[0].job.visit):
        raise NotFound(f"job {job} has begun no visit")
    return await asyncio.to_thread(report, entries)


async def _journal(caller: Reader, job: str) -> list[Entry]:
    length, _ = await jobs.length(caller.database, job)
    links = await journal.read(caller.database, job, 0, length)
    return await asyncio.to_thread(lambda: [ENTRY.validate_json(link.body) for link in links])

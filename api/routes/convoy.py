"""Replays of the lab's convoy, and any job as a training set."""

import asyncio
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Path

from api.parameters import Id
from api.service import Reader
from perdure.errors import NotFound
from perdure.journal.entries import ENTRY
from perdure.journal.examples import examples
from perdure.schema.base import Page
from perdure.schema.convoy import Replay
from perdure.schema.examples import Example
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
    """The job as a training set: each complete cycle, with its calls' verdicts."""
    length, _ = await jobs.length(caller.database, job)
    links = await journal.read(caller.database, job, 0, length)
    found = await asyncio.to_thread(lambda: list(examples(job, [ENTRY.validate_json(link.body) for link in links])))
    return Page(items=found)

"""The lab: a run of the convoy on its map, truth beside belief."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from api.console.rendering import page
from api.parameters import IdFilter
from api.routes.lab_runs import replay_convoy
from api.service import Reader
from perdure.lab.convoy.arms import ARMS
from perdure.lab.convoy.country import ROADS

SPOTS = {
    "depot": (50, 150),
    "bridge": (150, 40),
    "ash": (170, 150),
    "mill": (150, 260),
    "birch": (280, 100),
    "cedar": (280, 200),
    "elm": (380, 150),
    "cross": (480, 150),
}
_BENDS = {"bridge-cross": (430, 0), "cross-mill": (430, 300)}

router = APIRouter(prefix="/lab")


@router.get("")
async def convoy(
    request: Request, caller: Reader, arm: IdFilter = None, seed: Annotated[int, Query(ge=0, lt=2**63)] = 0
) -> Response:
    replay = await replay_convoy(caller, arm or "shared_warnings", seed)
    return page(request, "lab", replay=replay, arms=ARMS, spots=SPOTS, roads={road: _course(road) for road in ROADS})


def _course(road: str) -> str:
    start, end = (SPOTS[place] for place in road.split("-"))
    return "M{} {}Q{} {} {} {}".format(*start, *_BENDS.get(road, start), *end)

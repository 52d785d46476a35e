"""Teams: the board, the ledger, and who descends from whom."""

import secrets

from fastapi import APIRouter, Request, Response

from api.console import lanes
from api.console.forms import Fields
from api.console.pages.branches import KIN
from api.console.pages.jobs import agent_names
from api.console.rendering import page, see
from api.parameters import Cursor, Id
from api.routes import teams as api
from api.service import Operator, Reader
from perdure.errors import Conflict
from perdure.schema.base import validated
from perdure.schema.teams import TeamSpec
from perdure.store import overview
from perdure.teams.ledger import Ledger

LEDGER_ENTRIES = 100

router = APIRouter(prefix="/teams")


@router.get("")
async def list_teams(request: Request, caller: Reader, cursor: Cursor = None) -> Response:
    return page(request, "teams", teams=await api.list_teams(caller, 50, cursor))


@router.get("/new")
async def new_team(request: Request, caller: Operator) -> Response:
    return page(request, "team_new", agents=await agent_names(caller), key=secrets.token_hex(16))


@router.post("")
async def start(caller: Operator, form: Fields) -> Response:
    members = list(dict.fromkeys([*form.all("leader"), *form.all("members")]))
    spec = validated(TeamSpec, form.given("strategy") | {"members": members, "job": form.job()})
    return see(f"/teams/{(await api.start_team(caller, spec, form.key)).id}")


@router.get("/{team}")
async def show(request: Request, caller: Reader, team: Id) -> Response:
    found = await api.get_team(caller, team)
    lineage = lanes.of_children([found.job, *await overview.descendants(caller.database, team, KIN)])
    try:
        ledger, trouble = await Ledger(caller.database, caller.service.vault, team).read(LEDGER_ENTRIES), None
    except Conflict as error:
        ledger, trouble = [], str(error)
    return page(request, "team", team=found, lineage=lineage, ledger=ledger[::-1], trouble=trouble)

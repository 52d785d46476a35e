"""The roles that an agent can be given."""

from pathlib import Path

from fastapi import APIRouter

from api.parameters import Id
from api.service import Reader
from perdure.errors import Invalid
from perdure.roles import folders
from perdure.schema.base import Page
from perdure.schema.roles import Role, RoleSummary

router = APIRouter(prefix="/v1/roles", tags=["roles"])


@router.get("")
def list_roles(caller: Reader) -> Page[RoleSummary]:
    """The shipped ones, and those under the home."""
    home = caller.service.home.path
    return Page(items=[_summary(name, folder, home) for name, folder in sorted(folders.available(home).items())])


@router.get("/{name}")
def get_role(caller: Reader, name: Id) -> Role:
    return folders.load(name, caller.service.home.path)


def _summary(name: str, folder: Path, home: Path) -> RoleSummary:
    try:
        return RoleSummary(name=name, folder=str(folder), description=folders.load(name, home).description)
    except Invalid as error:
        return RoleSummary(name=name, folder=str(folder), fault=str(error))

"""The way from a token into the console."""

from fastapi import APIRouter, Request

from api.console.sessions import make_link
from api.identity import bearer
from api.service import Reader
from perdure.schema.access import SignInLink

router = APIRouter(prefix="/v1", tags=["console"])


@router.post("/sign-in-links", status_code=201)
async def create_sign_in_link(caller: Reader, request: Request) -> SignInLink:
    """It signs one browser in, once, with this token's scope and for as long as this token lasts."""
    return await make_link(caller.service, bearer(request.headers))

"""Signing in. A session stands for a token, so it has that token's scope and ends with it."""

import hmac
import re
import secrets
from datetime import timedelta

from fastapi import APIRouter, Request, Response

from api.console.forms import Fields
from api.console.rendering import page, see
from api.identity import digest, identify
from api.service import Caller, Service
from perdure.errors import Forbidden, Unauthorized
from perdure.store import sessions

SESSION_LIFE = timedelta(days=7)

router = APIRouter()


def _cookie_name(request: Request) -> str:
    """Cookies know no ports, and two homes may run side by side."""
    return f"perdure-{request.url.port or 0}"


async def signed_in(request: Request) -> Caller:
    service: Service = request.app.state.service
    cookie = request.cookies.get(_cookie_name(request))
    token = await sessions.token_of(service.database, digest(cookie)) if cookie else None
    if token is None:
        raise Unauthorized("you are not signed in; reload the page")
    return await identify(service, token)


async def admit(request: Request) -> None:
    """Comes before every page and form, and before any body is read."""
    request.scope["caller"] = await signed_in(request)
    request.state.proof = digest(f"form {request.cookies[_cookie_name(request)]}").hex()
    if request.method == "POST":
        given = (await request.form()).get("proof")
        if not (isinstance(given, str) and hmac.compare_digest(digest(given), digest(request.state.proof))):
            raise Forbidden("this form was not made for your session; reload the page and try again")


@router.get("/sign-in")
async def sign_in_page(request: Request, code: str = "", to: str = "/") -> Response:
    if not code:
        return page(request, "sign_in", to=to, fault=None)
    if token := await sessions.take(request.app.state.service.database, digest(code), is_link=True):
        return await _begin(request, token, to)
    return page(request, "sign_in", 401, to=to, fault="That link was already used, or has expired.")


@router.post("/sign-in")
async def sign_in(request: Request, form: Fields) -> Response:
    return await _begin(request, digest((form.text("token") or "").strip()), form.text("to") or "/")


async def _begin(request: Request, token: bytes, to: str) -> Response:
    service: Service = request.app.state.service
    caller, cookie = await identify(service, token), secrets.token_urlsafe(32)
    await sessions.add(service.database, digest(cookie), token, False, SESSION_LIFE)
    await caller.audit(service.database, "console.sign_in", caller.name)
    response = see(to if re.fullmatch(r"/(\w[\w./?=&%+-]*)?", to, re.ASCII) else "/")
    secure = request.url.scheme == "https" or request.headers.get("x-forwarded-proto") == "https"
    seconds = int(SESSION_LIFE.total_seconds())
    response.set_cookie(_cookie_name(request), cookie, seconds, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    await admit(request)
    await sessions.take(request.app.state.service.database, digest(request.cookies[_cookie_name(request)]), False)
    response = see("/sign-in")
    response.delete_cookie(_cookie_name(request))
    return response

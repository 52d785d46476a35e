"""Whose a token is, and the one-time links that stand for one."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from starlette.datastructures import Headers

from api.service import Caller, Service
from perdure.errors import Unauthorized
from perdure.schema.access import SignInLink
from perdure.store import access, sessions

LINK_LIFE = timedelta(minutes=15)


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def bearer(headers: Headers) -> bytes:
    """The digest of the request's token."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized("send the header `Authorization: Bearer TOKEN`")
    return digest(token.strip())


async def identify(service: Service, given: bytes) -> Caller:
    if hmac.compare_digest(given, digest(service.token)):
        return Caller(service, "owner", "admin")
    if named := await access.find_token(service.database, given):
        return Caller(service, named.name, named.scope)
    raise Unauthorized("the token is unknown, or was revoked")


async def make_link(service: Service, token: bytes) -> SignInLink:
    code = secrets.token_urlsafe(24)
    expires_at = await sessions.add(service.database, digest(code), token, True, LINK_LIFE)
    return SignInLink(path=f"/sign-in?code={code}", expires_at=expires_at)
